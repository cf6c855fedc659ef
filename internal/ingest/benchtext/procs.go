package benchtext

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sweetspot/sweetspot/internal/study"
)

// A Run is a benchmark at one GOMAXPROCS.
type Run struct {
	Name  string
	Procs int
	// Guessed says that the suffix varies, and that no name shows whether it is GOMAXPROCS.
	Guessed bool
}

// SplitProcs separates each name from its -N suffix. Go prints none at
// GOMAXPROCS=1, so size-10 may be a whole name or "size" on ten threads, and
// only its siblings can tell. The names should come from one package and machine.
func SplitProcs(names []string) []Run {
	runs := make([]Run, len(names))
	present := map[string]bool{}
	suffixes := map[string][]int{} // of each stem
	unsuffixed := false
	for i, name := range names {
		present[name] = true
		runs[i] = cutSuffix(name)
		if runs[i].Procs < 0 {
			unsuffixed = true
		} else {
			suffixes[runs[i].Name] = append(suffixes[runs[i].Name], runs[i].Procs)
		}
	}
	// A function's name has no dash, and a stem that also stands alone is a whole name.
	certain := func(stem string) bool { return !strings.Contains(stem, "/") || present[stem] }
	const likelyProcs = 512
	known := map[int]bool{} // values that are taken for GOMAXPROCS
	shown := false          // by a name that is certain
	for stem, values := range suffixes {
		shown = shown || certain(stem)
		if certain(stem) || !endsInKey(stem) && !unsuffixed && slices.Min(values) > 1 && slices.Max(values) <= likelyProcs {
			for _, n := range values {
				known[n] = true
			}
		}
	}
	for i, name := range names {
		stem, values := runs[i].Name, suffixes[runs[i].Name]
		var isProcs bool
		switch {
		case runs[i].Procs < 0, suffixes[name] != nil:
		case certain(stem):
			isProcs = true
		case slices.Min(values) <= 1:
		default:
			isProcs = !slices.ContainsFunc(values, func(n int) bool { return !known[n] }) ||
				len(values) == 1 && len(known) == 0 && !unsuffixed
		}
		runs[i].Guessed = !shown && len(values) > 1
		if !isProcs {
			runs[i] = Run{Name: name, Procs: 1}
		}
	}
	return runs
}

// cutSuffix removes a final -N. Procs is negative if there is none.
func cutSuffix(name string) Run {
	const mostProcs = 1 << 16
	at := strings.LastIndexByte(name, '-')
	n, err := strconv.ParseUint(name[at+1:], 10, 32)
	if at <= 0 || err != nil || n > mostProcs {
		return Run{Name: name, Procs: -1}
	}
	return Run{Name: name[:at], Procs: int(n)}
}

// endsInKey reports whether a stem ends in a word that expects a number, as "workers" or "size" does.
func endsInKey(stem string) bool {
	tokens := tokenize(stem)
	if len(tokens) == 0 {
		return false
	}
	last := tokens[len(tokens)-1]
	return last.end == len(stem) && (study.AxisWord(last.text) != "" || study.WorkloadWord(last.text))
}
