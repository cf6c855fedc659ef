package command

import (
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/sweetspot/sweetspot/internal/study"
	"github.com/sweetspot/sweetspot/internal/target"
)

// inert matches text that no shell splits or expands.
var inert = regexp.MustCompile(`^[\pL\pN_@+=:,./-]+$`)

// Quote joins args as a POSIX shell would need them. Placeholders stay bare.
func Quote(args []string) string {
	words := slices.Clone(args)
	for i, arg := range args {
		bare := strings.NewReplacer("{", "", "}", "", "%", "").Replace(arg)
		braceExpands := strings.Contains(arg, "{") && (strings.Contains(arg, ",") || strings.Contains(arg, ".."))
		if inert.MatchString(bare) && !braceExpands {
			continue
		}
		if quoted, err := syntax.Quote(arg, syntax.LangBash); err == nil {
			words[i] = quoted
		}
	}
	return strings.Join(words, " ")
}

// script returns the arguments that run text in the system's shell. A value
// that the shell might split or expand reaches it as a variable, which
// scriptEnv sets, so that it stays text wherever its placeholder stands.
func script(text string, s study.Setting) []string {
	if windows {
		return []string{"cmd", "/V:ON", "/C", target.Expand(text, references(s, "!%s!"))}
	}
	bare, double, single := references(s, `"${%s}"`), references(s, `${%s}`), references(s, `'"${%s}"'`)
	var out strings.Builder
	at := 0
	for _, q := range quotedSpans(text) {
		within := double
		if q.single {
			within = single
		}
		out.WriteString(target.Expand(text[at:q.start], bare))
		out.WriteString(target.Expand(text[q.start:q.end], within))
		at = q.end
	}
	out.WriteString(target.Expand(text[at:], bare))
	return []string{"/bin/sh", "-c", out.String()}
}

func variable(i int) string { return fmt.Sprintf("SWEETSPOT_VALUE_%d", i) }

// references returns s with each value that is not inert replaced by a reference to its variable.
func references(s study.Setting, format string) study.Setting {
	s = slices.Clone(s)
	for i, c := range s {
		if !inert.MatchString(c.Value) {
			s[i].Value = fmt.Sprintf(format, variable(i))
		}
	}
	return s
}

func scriptEnv(s study.Setting) []string {
	env := target.Environ(s)
	for i, c := range s {
		if !inert.MatchString(c.Value) {
			env = append(env, variable(i)+"="+c.Value)
		}
	}
	return env
}

// A span is a stretch of a script that stands within quotes.
type span struct {
	start, end int
	single     bool
}

// quotedSpans returns the literal text within quotes, in order. A script that
// does not parse has none, and the shell will say what is wrong with it.
func quotedSpans(text string) []span {
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		return nil
	}
	var spans []span
	add := func(n syntax.Node, single bool) {
		spans = append(spans, span{int(n.Pos().Offset()), int(n.End().Offset()), single})
	}
	for node := range syntax.Preorder(file) {
		switch node := node.(type) {
		case *syntax.SglQuoted:
			add(node, true)
		case *syntax.DblQuoted:
			for _, part := range node.Parts {
				if _, ok := part.(*syntax.Lit); ok {
					add(part, false)
				}
			}
		}
	}
	slices.SortFunc(spans, func(a, b span) int { return a.start - b.start })
	return spans
}

var windows = runtime.GOOS == "windows"
