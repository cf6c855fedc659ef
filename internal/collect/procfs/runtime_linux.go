package procfs

import (
	"bytes"
	"debug/buildinfo"
	"debug/elf"
	"io"
	"os"
	"path"
	"regexp"
	"strings"

	"github.com/sweetspot/sweetspot/internal/evidence"
)

// An executable is what a program's file tells of how its threads wait.
type executable struct {
	runtime evidence.Runtime
	musl    bool // it uses that C library
}

// cpython matches the interpreters that have a global lock, and so not python3.13t.
var cpython = regexp.MustCompile(`^python[\d.]*$`)

// identify notes which program a process runs now.
func (w *watcher) identify(p *process) {
	link := p.dir + "/exe"
	if program, err := os.Readlink(link); err == nil && program != p.program {
		p.program, p.executable = program, w.inspect(program, link)
		w.Processes[p.index].Runtime = p.executable.runtime
	}
}

// inspect describes a program, given its path and a link by which it can be opened.
func (w *watcher) inspect(program, link string) executable {
	e, known := w.executables[program]
	if known {
		return e
	}
	e.musl = usesMusl(link)
	if _, err := buildinfo.ReadFile(link); err == nil {
		e.runtime = evidence.GoRuntime
	}
	switch name := path.Base(strings.TrimSuffix(program, " (deleted)")); {
	case cpython.MatchString(name):
		e.runtime = evidence.CPython
	case name == "java" || name == "javac":
		e.runtime = evidence.JVM
	}
	w.executables[program] = e
	return e
}

// usesMusl goes by a program's loader. A static one has none, but glibc leaves a note in all that it is linked into.
func usesMusl(program string) bool {
	f, err := elf.Open(program)
	if err != nil {
		return false
	}
	defer f.Close()
	for _, segment := range f.Progs {
		if segment.Type == elf.PT_INTERP {
			loader, _ := io.ReadAll(segment.Open()) // what cannot be read is taken for glibc's
			return bytes.Contains(loader, []byte("musl"))
		}
	}
	return f.Section(".note.ABI-tag") == nil
}
