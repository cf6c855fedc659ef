package threads

import (
	"debug/elf"
	"path"
	"regexp"
	"strings"

	"github.com/sweetspot/sweetspot/internal/study"
)

// cpython matches the interpreters that have a global lock, and so not python3.13t.
var cpython = regexp.MustCompile(`^python[\d.]*$`)

// runtimeOf tells the runtime of a program, given its path and a link by which it can be opened.
func (w *watcher) runtimeOf(program, link string) study.Runtime {
	runtime, known := w.runtimes[program]
	if known {
		return runtime
	}
	switch name := path.Base(strings.TrimSuffix(program, " (deleted)")); {
	case cpython.MatchString(name):
		runtime = study.CPython
	case name == "java" || name == "javac":
		runtime = study.JVM
	case isGo(link):
		runtime = study.GoRuntime
	}
	w.runtimes[program] = runtime
	return runtime
}

func isGo(program string) bool {
	f, err := elf.Open(program)
	if err != nil {
		return false
	}
	defer f.Close()
	return f.Section(".go.buildinfo") != nil
}
