package procfs

import (
	"path"
	"slices"
	"strings"

	"github.com/sweetspot/sweetspot/internal/secret"
)

// describe returns a command line without its program's folder, and without the secrets that it shows by itself.
// It is not cut short here, which could leave a part of a secret that only the sweep knows.
func describe(args []string) string {
	const longest = 4096 // bytes of one argument. A longer one is a script or data, and is left out
	words := slices.Clone(args)
	if !strings.ContainsAny(words[0], " \t") { // or else the process has written a title of its own there
		words[0] = path.Base(words[0])
	}
	for i, word := range words {
		if len(word) > longest {
			words[i] = "…"
		}
	}
	return strings.Join(strings.Fields(secret.Command(words)), " ")
}
