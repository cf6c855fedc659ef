package command

import (
	"slices"
	"strings"

	"github.com/sweetspot/sweetspot/internal/study"
	"github.com/sweetspot/sweetspot/internal/target"
)

// Preview returns the scripts and commands of a setting.
func (t *Target) Preview(s study.Setting) target.Preview {
	c, values := t.config, t.Values(s)
	preview := target.Preview{Open: scriptProgram(c.Setup).typed(t.by), Close: scriptProgram(c.Cleanup).typed(t.by)}
	for _, p := range []Program{scriptProgram(c.Prepare), c.Server, c.program(values)} {
		if line := p.typed(values); line != "" {
			preview.Run = append(preview.Run, line)
		}
	}
	return preview
}

func scriptProgram(text string) Program { return Program{Args: []string{text}, Shell: true} }

// typed returns the program with the given values, as one would type it, or "" if there is none.
func (p Program) typed(values study.Setting) string {
	if strings.Join(p.Args, "") == "" {
		return ""
	}
	spec, _ := p.spec(values) // its CPUs have been checked
	line := Quote(spec.Args)
	if p.Shell {
		line = spec.Args[len(spec.Args)-1]
	}
	return Assignments(spec.Env, line)
}

// Assignments returns a command line that has the variables, each NAME=VALUE, set before it.
func Assignments(env []string, line string) string {
	for _, variable := range slices.Backward(env) {
		name, value, _ := strings.Cut(variable, "=")
		line = name + "=" + Quote([]string{value}) + " " + line
	}
	return line
}
