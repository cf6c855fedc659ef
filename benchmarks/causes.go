package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/sweetspot/sweetspot/internal/evidence"
	"github.com/sweetspot/sweetspot/internal/report/document"
)

// A bottleneck is a benchmark whose cause is known.
type bottleneck struct {
	pkg, name string
	cause     evidence.Cause
	culprits  []evidence.Frame // any of which is right; none if no line is asked for
}

// plantedBottlenecks reads the comments in the planted package: "Cause: X."
// above a benchmark, and "culprit" on the lines to blame, up to the next such comment.
func plantedBottlenecks() ([]bottleneck, error) {
	files, _ := filepath.Glob("planted/*_test.go")
	cause, name := regexp.MustCompile(`^// Cause: ([a-z-]+)\.`), regexp.MustCompile(`^func Benchmark(\w+)`)
	var all []bottleneck
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		for i, line := range strings.Split(string(text), "\n") {
			if m := cause.FindStringSubmatch(line); m != nil {
				all = append(all, bottleneck{pkg: "./planted", cause: evidence.Cause(m[1])})
			} else if len(all) == 0 {
				continue
			}
			last := &all[len(all)-1]
			if m := name.FindStringSubmatch(line); m != nil && last.name == "" {
				last.name = m[1]
			}
			if strings.HasSuffix(line, "// culprit") {
				last.culprits = append(last.culprits, evidence.Frame{File: filepath.Base(file), Line: i + 1})
			}
		}
	}
	return all, nil
}

// blamed reports whether the first line shown is within two of a culprit.
func (k bottleneck) blamed(where []evidence.Frame) bool {
	return len(where) > 0 && slices.ContainsFunc(k.culprits, func(c evidence.Frame) bool {
		at := where[0]
		if c.Function != "" {
			return strings.HasSuffix(at.Function, c.Function)
		}
		return at.File == c.File && max(at.Line-c.Line, c.Line-at.Line) <= 2
	})
}

// A score counts diagnoses.
type score struct{ runs, right, wrong, lines, rightLines int }

func (b *bench) diagnose(all []bottleneck, repeats int) (s score, err error) {
	for _, k := range all {
		if !b.cases.MatchString(k.name + " " + string(k.cause)) {
			continue
		}
		fmt.Printf("%-30s %-11s", k.name, k.cause)
		for range b.repeats(repeats) {
			r, err := b.sweetspot("", "bench", k.pkg, "-bench", "^Benchmark"+k.name+"$", "-p", "GOMAXPROCS=1,2", "-budget", "2s",
				"-forecast", "0")
			if err != nil {
				return s, err
			}
			l := cmp.Or(r.Studies[0].Limit, &document.Limit{Cause: evidence.Unknown})
			s.runs++
			count(&s.right, l.Cause == k.cause)
			count(&s.wrong, l.Cause != k.cause && l.Cause != evidence.Unknown)
			outcome := "ok"
			if l.Cause != k.cause {
				outcome = string(l.Cause)
			} else if k.culprits != nil {
				s.lines++
				count(&s.rightLines, k.blamed(l.Where))
				if !k.blamed(l.Where) {
					outcome = "other-line"
				}
			}
			fmt.Print(" ", outcome)
		}
		fmt.Println()
	}
	return s, nil
}

func causes(b *bench) error {
	planted, err := plantedBottlenecks()
	if err != nil {
		return err
	}
	s, err := b.diagnose(planted, 5)
	if err != nil {
		return err
	}
	b.target(share(s.right, s.runs) >= 0.9, "the right cause in %d of %d (at least 90%%)", s.right, s.runs)
	b.target(share(s.wrong, s.runs) <= 0.05, "a wrong cause in %d of %d (at most 5%%)", s.wrong, s.runs)
	b.target(s.rightLines == s.lines, "the first line shown is within two of the culprit in %d of %d", s.rightLines, s.lines)
	s, err = b.diagnose([]bottleneck{
		{"context", "CommonParentCancel", evidence.Lock, nil},
		{"github.com/patrickmn/go-cache@v2.1.0+incompatible", "CacheGetConcurrentNotExpiring", evidence.CacheLine, []evidence.Frame{{Function: ".Get"}}},
		{"log", "Concurrent", evidence.Cores, nil},
	}, 3)
	b.target(s.right == s.runs && s.rightLines == s.lines, "real code: the right cause in %d of %d, and go-cache's Get in %d of %d", s.right, s.runs, s.rightLines, s.lines)
	return err
}
