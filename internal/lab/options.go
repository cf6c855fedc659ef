package lab

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/sweetspot/sweetspot/internal/quantity"
	"github.com/sweetspot/sweetspot/internal/study"
)

// Options say how the lab runs.
type Options struct {
	Template study.Plan // the machine, the rule and the effort
	Full     bool
	Axes     []study.Axis // replace the axes and sizes of the same names

	// For the hash experiment: a tree to use, or a place in which to leave the generated one.
	Dir, Keep string

	temp string // a folder for data, once there is one
}

// A setup gives an experiment its axes and sizes, and notes which it asks for.
type setup struct {
	Options
	cpus  int
	knobs []study.Axis
	err   error
}

func newSetup(opts Options) *setup {
	return &setup{Options: opts, cpus: opts.Template.Machine.Parallelism()}
}

// knob returns the user's values for a name, or else the given ones.
func (s *setup) knob(name string, values ...string) study.Axis {
	a := study.Axis{Name: name, Values: values}
	if i := slices.IndexFunc(s.Axes, func(a study.Axis) bool { return a.Name == name }); i >= 0 {
		if len(s.Axes[i].Values) == 0 {
			s.err = fmt.Errorf("-p %s needs values in the lab, as in -p %s=%s", name, name, values[len(values)-1])
		} else {
			a = s.Axes[i]
		}
	}
	if !slices.ContainsFunc(s.knobs, func(k study.Axis) bool { return k.Name == name }) {
		s.knobs = append(s.knobs, a)
	}
	return a
}

// mostOnAxis bounds a count of workers or a buffer, each of which takes memory.
const mostOnAxis = 1 << 30

// axis returns an axis of whole numbers from least, which may also have the given word.
func (s *setup) axis(name string, least int, values []string, word string) study.Axis {
	a := s.knob(name, values...)
	for _, v := range a.Values {
		if n, ok := quantity.Number(v); v != word && (!ok || n != float64(int(n)) || int(n) < least || n > mostOnAxis) {
			s.err = fmt.Errorf("-p %s=%s: use whole numbers from %d to 1G", name, v, least)
		}
	}
	return a
}

// procs returns the axis of one thread and many.
func (s *setup) procs() study.Axis { return s.axis(study.Procs, 1, ascending(1, s.cpus), "") }

// workers returns an axis of worker counts, after the sequential function.
func (s *setup) workers(counts ...int) study.Axis {
	return s.axis("workers", 1, append([]string{study.Sequential}, ascending(counts...)...), study.Sequential)
}

// size returns a quantity that is one value for a whole experiment.
func (s *setup) size(name string, quick, full int) int {
	return int(s.amount(name, strconv.Itoa(quick), strconv.Itoa(full), 1))
}

// seconds is like size, for a time.
func (s *setup) seconds(name, quick, full string) float64 { return s.amount(name, quick, full, 0.001) }

func (s *setup) amount(name, quick, full string, least float64) float64 {
	if s.Full {
		quick = full
	}
	values := s.knob(name, quick).Values
	n, ok := quantity.Number(values[0])
	if len(values) > 1 || !ok || n < least || n > 1<<40 {
		s.err = fmt.Errorf("-p %s=%s: this is a size, so give one positive value, such as %s",
			name, strings.Join(values, ","), quick)
	}
	return n
}

// ascending returns the distinct numbers in order, as an axis's values.
func ascending(numbers ...int) []string {
	set := map[int]bool{}
	for _, n := range numbers {
		set[n] = true
	}
	var values []string
	for _, n := range slices.Sorted(maps.Keys(set)) {
		values = append(values, strconv.Itoa(n))
	}
	return values
}

// whole returns a setting's value on an axis, or zero for a word.
func whole(s study.Setting, axis string) int {
	n, _ := quantity.Number(s.Get(axis))
	return int(n)
}

// Knobs returns the axes and sizes that -p can replace, with their values.
func (e *Experiment) Knobs(opts Options) []study.Axis {
	s := newSetup(opts)
	e.designs(s)
	return s.knobs
}

// Check refuses options that the experiments cannot use.
func Check(experiments []*Experiment, opts Options) error {
	var known []string
	for _, e := range experiments {
		s := newSetup(opts)
		e.designs(s)
		if s.err != nil {
			return fmt.Errorf("%s: %w", e.Name, s.err)
		}
		for _, k := range s.knobs {
			if !slices.Contains(known, k.Name) {
				known = append(known, k.Name)
			}
		}
	}
	for _, a := range opts.Axes {
		if !slices.Contains(known, a.Name) {
			return fmt.Errorf("-p %s: no chosen experiment has that axis or size; "+
				"sweetspot lab -list shows what each has", a.Name)
		}
	}
	switch {
	case opts.Dir+opts.Keep != "" && !slices.Contains(experiments, hash):
		return errors.New("-dir and -keep belong to the hash experiment; add it, or leave them out")
	case opts.Dir != "" && opts.Keep != "":
		return errors.New("-keep saves the generated tree, and with -dir there is none; give one of them")
	case opts.Dir != "":
		if _, err := os.ReadDir(opts.Dir); err != nil {
			return fmt.Errorf("-dir: %w; name a folder of files to hash", err)
		}
	case opts.Keep != "":
		if entries, err := os.ReadDir(opts.Keep); len(entries) > 0 || err != nil && !errors.Is(err, os.ErrNotExist) {
			return fmt.Errorf("-keep %s: that is not an empty folder; "+
				"name a new one, or hash what is there with -dir", opts.Keep)
		}
	}
	return nil
}
