package report

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/sweetspot/sweetspot/internal/quantity"
	"github.com/sweetspot/sweetspot/internal/report/document"
	"github.com/sweetspot/sweetspot/internal/study"
)

// writeBench writes every sample of the settings that did not fail in the Go benchmark format, which benchstat reads.
func writeBench(w io.Writer, r *document.Report) error {
	out := bufio.NewWriter(w)
	machine, revision := -1, ""
	declared := map[string]bool{}
	for i := range r.Studies {
		s := &r.Studies[i]
		if m := r.Machines[s.Machine]; s.Machine != machine {
			for _, line := range [][2]string{{"goos", m.OS}, {"goarch", m.Arch}, {"cpu", m.CPU}} {
				if line[1] != "" || machine >= 0 { // an empty value clears the one before
					fmt.Fprintln(out, strings.TrimSpace(line[0]+": "+Clean(line[1])))
				}
			}
			machine = s.Machine
		}
		if s.Revision != revision {
			revision = s.Revision
			fmt.Fprintln(out, "revision:", Clean(revision))
		}
		if name := word(s.Metric.Unit); !quantity.IsTime(name) && !declared[name] {
			declared[name] = true
			fmt.Fprintf(out, "Unit %s better=%s\n", name, word(string(s.Metric.Better)))
		}
		for _, p := range s.Points {
			if !p.Measured() {
				continue
			}
			name := benchName(s, p.Setting)
			for j, v := range p.Samples.Values {
				fmt.Fprintf(out, "%s\t1\t%s", name, reading(v, s.Metric.Unit))
				for _, e := range p.Extras {
					if len(e.Values) == p.N {
						fmt.Fprintf(out, "\t%s", reading(e.Values[j], e.Unit))
					}
				}
				out.WriteByte('\n')
			}
		}
	}
	return out.Flush()
}

func reading(v float64, name string) string {
	if quantity.IsTime(name) {
		v, name = v*1e9, "ns/op"
	}
	return fmt.Sprintf("%.10g %s", v, word(name))
}

func word(text string) string { return strings.Join(strings.Fields(Clean(text)), "_") }

func benchName(s *document.Study, setting study.Setting) string {
	runes := []rune(word(s.Name))
	if s.Source == study.Command {
		runes = []rune(strings.NewReplacer("/", "_", "=", "_").Replace(string(runes)))
	}
	if len(runes) > 0 {
		runes[0] = unicode.ToUpper(runes[0])
	}
	name := "Benchmark" + string(runes)
	for _, c := range s.Fixed {
		setting = setting.With(c.Axis, c.Value)
	}
	for _, c := range slices.Concat(s.By, setting.Without(study.Procs)) {
		name += "/" + word(c.Axis) + "=" + strings.ReplaceAll(word(c.Value), "/", "_")
	}
	if procs := setting.Get(study.Procs); procs != "" && procs != "1" {
		name += "-" + word(procs)
	}
	return name
}
