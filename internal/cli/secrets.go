package cli

import (
	"fmt"
	"os"
	"slices"
	"strings"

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
