package target

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sweetspot/sweetspot/internal/english"
	"github.com/sweetspot/sweetspot/internal/machine"
	"github.com/sweetspot/sweetspot/internal/study"
)

// NamePattern matches the name of an axis that the user gives.
const NamePattern = `[A-Za-z_][A-Za-z0-9_-]*`

var placeholder = regexp.MustCompile(`\$?\{(` + NamePattern + `)\}`)

// InEnvironment reports whether the named axis is also set as an environment variable.
func InEnvironment(name string) bool {
	return name == strings.ToUpper(name) && name != strings.ToLower(name)
}

// Environ returns the environment variables that a setting sets.
func Environ(s study.Setting) []string {
	var env []string
	for _, c := range s {
		if InEnvironment(c.Axis) {
			env = append(env, c.Axis+"="+c.Value)
		}
	}
	return env
}

// CPUs returns the CPUs to which a setting holds a process, or nil for all.
func CPUs(s study.Setting) ([]int, error) {
	value := s.Get(study.Cores)
	if value == "" {
		return nil, nil
	}
	n, err := strconv.Atoi(value)
	if err != nil {
		return nil, fmt.Errorf("cores=%s: a number of CPUs must be a whole number", value)
	}
	cpus, err := machine.PickCPUs(n)
	if err != nil {
		return nil, fmt.Errorf("cores=%s: %w; change the values, or name the axis otherwise", value, err)
	}
	return cpus, nil
}

// CheckValues refuses values that the Go runtime or the kernel would ignore in silence.
func CheckValues(a study.Axis) error {
	if a.Name == study.Cores && len(a.Values) == 0 {
		a.Values = []string{"1"}
	}
	for _, v := range a.Values {
		n, err := strconv.Atoi(v)
		switch {
		case a.Name == study.Cores:
			if _, err := CPUs(study.Setting{{Axis: a.Name, Value: v}}); err != nil {
				return err
			}
		case a.Name == study.Procs && (err != nil || n < 1):
			return fmt.Errorf("GOMAXPROCS=%s would be ignored by Go; use whole numbers from 1", v)
		case a.Name == "GOGC" && err != nil && v != "off":
			return fmt.Errorf("GOGC=%s would be ignored by Go; use whole numbers or off", v)
		}
	}
	return nil
}

// Expand replaces each {name} in text with the setting's value, once. Other braces stay.
func Expand(text string, s study.Setting) string {
	return placeholder.ReplaceAllStringFunc(text, func(match string) string {
		before, name, _ := strings.Cut(strings.TrimSuffix(match, "}"), "{")
		if v := s.Get(name); v != "" && !(before == "$" && InEnvironment(name)) {
			return before + v
		}
		return match // ${NAME} is the shell's, which finds it in the environment
	})
}

// ExpandAll expands each of args.
func ExpandAll(args []string, s study.Setting) []string {
	expanded := make([]string, len(args))
	for i, arg := range args {
		expanded[i] = Expand(arg, s)
	}
	return expanded
}

// Mentions reports whether text has a placeholder for the named axis.
func Mentions(text, name string) bool { return strings.Contains(text, "{"+name+"}") }

// Reaches reports whether the named axis makes a difference to a process whose command has the given text.
func Reaches(name, text string) bool {
	return name == study.Cores || InEnvironment(name) || Mentions(text, name)
}

// CheckUse refuses a placeholder in texts that looks like a misspelt axis, and
// an axis that would reach the process in no way.
func CheckUse(axes []study.Axis, texts []string) error {
	all := strings.Join(texts, "\x00")
	names := make([]string, len(axes))
	for i, a := range axes {
		names[i] = a.Name
	}
	for _, m := range placeholder.FindAllStringSubmatch(all, -1) {
		if m[0][0] == '$' || slices.Contains(names, m[1]) {
			continue
		}
		for _, name := range names {
			if english.Resembles(m[1], name) {
				return fmt.Errorf("{%s} is not an axis; did you mean {%s}? "+
					"If the braces are the command's own, rename the axis", m[1], name)
			}
		}
	}
	for _, name := range names {
		if !Reaches(name, all) {
			return fmt.Errorf("the axis %s is never used; put {%s} where its value belongs, "+
				"or name it in capitals to set it in the environment", name, name)
		}
	}
	return nil
}

// Secrets has the real values of the choices that plans hold masked. Only a target may know them.
type Secrets map[study.Choice]string

// Reveal returns a setting as a process must get it.
func (secrets Secrets) Reveal(s study.Setting) study.Setting {
	s = slices.Clone(s)
	for i, c := range s {
		s[i].Value = cmp.Or(secrets[c], c.Value)
	}
	return s
}

// RevealAxis is Reveal for all the values of an axis.
func (secrets Secrets) RevealAxis(a study.Axis) study.Axis {
	a.Values = slices.Clone(a.Values)
	for i, value := range a.Values {
		a.Values[i] = cmp.Or(secrets[study.Choice{Axis: a.Name, Value: value}], value)
	}
	return a
}
