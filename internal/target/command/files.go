package command

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/sweetspot/sweetspot/internal/study"
	"github.com/sweetspot/sweetspot/internal/target"
)

// mostFiles bounds the time that fingerprints take, for a command that names thousands.
const mostFiles = 256

// Files returns the programs and files that the command, its input, its server and -prepare name.
// It goes by their words, so it cannot see what a script imports, or what is in a folder.
func (t *Target) Files() []target.File {
	c := t.config
	var files []target.File
	seen := map[string]bool{"": true}
	for _, s := range t.settings {
		texts := slices.Concat([]string{c.Input, c.Prepare}, c.program(s).Args, c.Server.Args, c.Reads)
		for _, text := range target.ExpandAll(texts, c.Secrets.Reveal(s)) {
			for _, word := range append(strings.FieldsFunc(text, separatesWords), text) {
				if !seen[word] && len(files) < mostFiles {
					seen[word] = true
					files = append(files, target.File{Name: word, Path: locate(word)})
				}
			}
		}
	}
	return files
}

func separatesWords(r rune) bool {
	return unicode.IsSpace(r) || strings.ContainsRune(`;|&<>()'"=`+"`", r)
}

// locate takes a word for a file here if there is one, and otherwise for a program on the PATH.
func locate(word string) string {
	if regular, err := os.Stat(word); err == nil && !regular.IsDir() {
		return word
	}
	if program, err := exec.LookPath(word); err == nil {
		return program
	}
	return word
}

// NamedFiles returns every path that the texts may stand for, at any of the axes' settings.
// It errs towards too many: a word counts with and without a flag before it, and with any glob expanded.
func NamedFiles(texts []string, axes []study.Axis) (paths []string) {
	seen := map[string]bool{}
	for _, s := range firstSettings(axes, nil) {
		for _, text := range target.ExpandAll(texts, s) {
			if seen[text] {
				continue
			}
			seen[text] = true
			_, value, _ := strings.Cut(text, "=") // of a flag, with any spaces that it holds
			for _, word := range append(strings.FieldsFunc(text, separatesWords), text, value) {
				matches, _ := filepath.Glob(word) // most words are no pattern
				paths = append(append(paths, matches...), word, strings.TrimPrefix(word, "@"))
				if len(word) > 2 && word[0] == '-' { // as in -fFILE
					paths = append(paths, word[2:])
				}
			}
		}
	}
	return paths
}
