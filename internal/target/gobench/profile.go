package gobench

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/sweetspot/sweetspot/internal/collect/gocode"
	"github.com/sweetspot/sweetspot/internal/collect/goprofile"
	"github.com/sweetspot/sweetspot/internal/study"
)

var profileFlags = map[goprofile.Kind]string{
	goprofile.CPUProfile:     "-test.cpuprofile=",
	goprofile.BlockProfile:   "-test.blockprofile=",
	goprofile.MutexProfile:   "-test.mutexprofile=",
	goprofile.ExecutionTrace: "-test.trace=",
}

// Profile makes an extra run of the new code.
func (t *Target) Profile(ctx context.Context, s study.Setting, r goprofile.Request) (goprofile.Run, error) {
	timeout := t.deadline()
	if t.Base != nil {
		s = s.With(study.Revision, study.New)
	}
	if t.paces[s.Key()] == nil {
		if _, err := t.calibrate(ctx, s, timeout); err != nil {
			return goprofile.Run{}, err
		}
	}
	p := t.paces[s.Key()].lasting(r.Duration)
	in := invocation{benchtime: p.benchtime(), env: r.Env, timeout: timeout}
	if r.Kind != "" {
		in.flags = []string{profileFlags[r.Kind] + r.Path}
	}
	if r.TracePath != "" {
		in.flags = append(in.flags, profileFlags[goprofile.ExecutionTrace]+r.TracePath)
	}
	m, u, err := t.once(ctx, s, in)
	if err != nil {
		return goprofile.Run{}, err
	}
	perOp, _ := m.reading(study.Time.Unit)
	if !(perOp > 0) {
		perOp = p.perOp
	}
	setup := p.setupOf(m.iterations)
	run := goprofile.Run{Wall: perOp * float64(m.iterations), Crowded: u.Crowded}
	if p.iterations == 0 { // the recording holds the whole ramp
		const writing = 0.2 // seconds that ending a profile can take
		run.Wall = max(run.Wall, min(u.Elapsed-setup.Elapsed-writing, 2*run.Wall))
	}
	run.Ops = run.Wall / perOp
	return run, nil
}

// lasting returns the pace of a run whose loops take about d in all.
func (p pace) lasting(d time.Duration) pace {
	if p.iterations == 0 {
		p.duration = d * 2 / 3 // a ramp aims a fifth too high, and has its earlier steps
	} else {
		p.iterations = int(min(max(d.Seconds()/p.perOp, float64(min(4, p.iterations))), mostIterations))
	}
	return p
}

// Code says that the package's module is the user's code.
func (t *Target) Code() gocode.Code {
	p := t.Package
	code := gocode.Code{Packages: []string{p.ImportPath}}
	if p.Module != nil {
		code.Packages = append(code.Packages, p.Module.Path+"/")
	}
	type source struct {
		shown string
		lines []string
	}
	read := map[string]source{}
	code.Source = func(file string) (string, []string) {
		s, known := read[file]
		if !known {
			s.shown = p.shorten(file)
			onDisk := file
			if s.shown != file {
				onDisk = filepath.Join(p.Dir, s.shown)
			}
			text, _ := os.ReadFile(onDisk) // without it, the report has only the line's number
			s.lines = strings.Split(string(text), "\n")
			read[file] = s
		}
		return s.shown, s.lines
	}
	return code
}

// holds reports whether a file named in a stack is part of the package's module.
func (p *Package) holds(file string) bool { return p.shorten(file) != file }

// shorten returns a file of the package's module relative to the package, and any other as it is.
func (p *Package) shorten(file string) string {
	root, prefix := p.Dir, p.ImportPath
	if p.Module != nil && p.Module.Dir != "" {
		root, prefix = p.Module.Dir, p.Module.Path
	}
	for _, start := range []string{filepath.ToSlash(root), prefix} { // -trimpath gives the second
		if rest, ok := strings.CutPrefix(file, start+"/"); ok {
			if rel, err := filepath.Rel(p.Dir, filepath.Join(root, rest)); err == nil {
				return path.Clean(filepath.ToSlash(rel))
			}
		}
	}
	return file
}
