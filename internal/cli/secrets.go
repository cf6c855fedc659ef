package cli

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/sweetspot/sweetspot/internal/ingest"
	"github.com/sweetspot/sweetspot/internal/secret"
	"github.com/sweetspot/sweetspot/internal/study"
	"github.com/sweetspot/sweetspot/internal/target"
)

// This file tells the masker where secrets come from. It is applied to the journal, to each report, and to stderr.

// newMasker returns one that knows the secrets of the environment and of a command line.
func newMasker(args []string) *secret.Masker {
	m := secret.New(os.Environ())
	learnArguments(m, args)
	return m
}

// learnArguments also learns the value of every -header, since any may be a credential.
func learnArguments(m *secret.Masker, args []string) {
	m.Learn(args)
	for i, arg := range args {
		flag, value, joined := strings.Cut(arg, "=")
		switch {
		case arg == "--":
			return
		case flag != "-header" && flag != "--header":
		case joined:
			m.LearnHeader(value)
		case i+1 < len(args):
			m.LearnHeader(args[i+1])
		}
	}
}

// maskAxes masks the values that are secrets, in place, and returns the real ones.
// A value is one by the name of its axis, by its form, or by where its placeholder stands.
func (a *app) maskAxes(axes []study.Axis) target.Secrets {
	for _, axis := range axes {
		if axis.Kind() == study.Word {
			all := study.Setting{{Axis: axis.Name, Value: strings.Join(axis.Values, ",")}}
			learnArguments(a.masker, target.ExpandAll(a.args, all))
		}
	}
	secrets := target.Secrets{}
	for _, axis := range axes {
		for i, value := range axis.Values {
			masked := strings.TrimPrefix(a.masker.Text(axis.Name+"="+value), axis.Name+"=")
			if masked == value {
				continue
			}
			if slices.Contains(axis.Values, masked) {
				masked = fmt.Sprint(masked, "#", i+1)
			}
			axis.Values[i], secrets[study.Choice{Axis: axis.Name, Value: masked}] = masked, value
		}
	}
	return secrets
}

// learnFile learns the secrets of the commands that a file names, which another tool or an older release left unmasked.
func (a *app) learnFile(f *ingest.File) {
	learnt := map[string]bool{}
	learn := func(texts ...string) {
		for _, text := range texts {
			if strings.Contains(text, " ") && !learnt[text] { // no benchmark's name has a space
				learnt[text] = true
				a.masker.LearnLine(text)
			}
		}
	}
	if f.Origin != nil {
		learn(f.Origin.Command)
	}
	for _, rec := range f.Studies {
		learn(rec.Name)
		learn(rec.Notes...)
		for _, axis := range rec.Axes {
			learn(axis.Values...)
		}
	}
}
