package report

import (
	"encoding/csv"
	"encoding/xml"
	"regexp"
	"slices"
	"strings"
	"testing"

	"charm.land/lipgloss/v2"
	"golang.org/x/perf/benchfmt"

	"github.com/sweetspot/sweetspot/internal/conclude"
	"github.com/sweetspot/sweetspot/internal/evidence"
	"github.com/sweetspot/sweetspot/internal/report/document"
	"github.com/sweetspot/sweetspot/internal/report/wording"
	"github.com/sweetspot/sweetspot/internal/result"
	"github.com/sweetspot/sweetspot/internal/study"
)

const hostile = "=1+1|<script>alert(1)</script>\x1b[31m```\u202e[x](y)"

// hostileReport has the user's text in every place that holds some, with one axis or two.
func hostileReport(axes ...study.Axis) *document.Report {
	st := study.NewRecord(study.Plan{
		Name: hostile, Source: study.Command, Objective: study.Metric{Unit: hostile, Better: study.Lower}, Rule: study.DefaultRule,
		By: study.Setting{{Axis: "by", Value: hostile}}, Machine: study.Machine{CPU: hostile, CPUs: 2},
	})
	st = study.NewRecord(st.WithAxes(axes...))
	st.Notes = []string{hostile}
	for round := range 8 {
		for i := range st.Points {
			st.Points[i].Add(study.Sample{Round: round + 1, Readings: []study.Reading{{Name: st.Objective.Unit, Value: 100 / float64(i+1)}, {Name: hostile + "/op", Value: float64(i)}}})
		}
	}
	st.Points[1].Failure = &study.Failure{Reason: hostile, Output: hostile + "\n" + hostile}
	r := wording.Report(conclude.All([]*study.Record{st}, study.Gates{MinSpeedup: 100}))
	r.Command, r.Studies[0].Limit = hostile, &document.Limit{Where: []evidence.Frame{{File: hostile, Text: hostile}, {Process: hostile, Thread: hostile}}}
	lane := evidence.Lane{Name: hostile, Threads: 2, Running: "90 ", Queued: evidence.Levels(hostile)}
	r.Studies[0].Timelines = []result.Timeline{{Setting: st.By, Timeline: evidence.Timeline{Seconds: 1, Busy: []float64{2, 1, 0}, Rows: []evidence.Lane{lane}}}}
	return r
}

func eachReport(t *testing.T, f Format, check func(text string)) {
	words, workers := study.Axis{Name: "impl", Values: []string{hostile, "b", "c"}}, study.Axis{Name: "workers", Values: strings.Fields("1 2 4 8 16 32 64 128")}
	for _, r := range []*document.Report{hostileReport(words), hostileReport(workers), hostileReport(words, workers)} {
		var out strings.Builder
		if err := Write(&out, f, r); err != nil {
			t.Fatal(err)
		}
		if strings.ContainsAny(out.String(), "\x1b\u202e") {
			t.Errorf("%s holds a control character", f)
		}
		check(out.String())
	}
}

func TestTextFits80Columns(t *testing.T) {
	eachReport(t, Text, func(text string) {
		if lipgloss.Width(text) > Width {
			t.Errorf("too wide:\n%s", text)
		}
	})
}

func TestATerminalGetsColourAndBars(t *testing.T) {
	var out strings.Builder
	NewPrinter(&out, true).Report(hostileReport(study.Axis{Name: "n", Values: strings.Fields("1 2 4")}))
	if text := out.String(); !strings.Contains(text, "\x1b[") || !strings.Contains(text, "██") || lipgloss.Width(text) > Width {
		t.Errorf("got\n%s", text)
	}
}

func TestTextStaysTextInHTMLAndItsChartsAreXML(t *testing.T) {
	eachReport(t, HTML, func(text string) {
		charts := regexp.MustCompile(`(?s)<svg.*?</svg>`).FindAllString(text, -1)
		if strings.Count(text, "<script>") != 1 || len(charts) == 0 {
			t.Errorf("%d scripts and %d charts", strings.Count(text, "<script>"), len(charts))
		}
		for _, svg := range charts {
			if err := xml.Unmarshal([]byte(svg), new(struct{})); err != nil || strings.Contains(svg, "NaN") {
				t.Errorf("%v in %s", err, svg)
			}
		}
	})
}

func TestTextStaysTextInMarkdown(t *testing.T) {
	eachReport(t, Markdown, func(text string) {
		text = regexp.MustCompile("(?s)````text\n.*?\n````\n|```text\n[^`]*\n```\n|\\\\.").ReplaceAllString(text, "")
		if found := regexp.MustCompile("[<`[]|1\\|").FindString(text); found != "" {
			t.Errorf("a bare %q in\n%s", found, text)
		}
	})
}

func TestCSVHasNoFormulas(t *testing.T) {
	eachReport(t, CSV, func(text string) {
		rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
		if err != nil || slices.ContainsFunc(slices.Concat(rows...), func(cell string) bool { return strings.HasPrefix(cell, "=") }) {
			t.Errorf("%v in\n%s", err, text)
		}
	})
}

func TestBenchstatsOwnReaderReadsTheBenchFormat(t *testing.T) {
	eachReport(t, Bench, func(text string) {
		results := 0
		for reader := benchfmt.NewReader(strings.NewReader(text), ""); reader.Scan(); {
			switch record := reader.Result().(type) {
			case *benchfmt.Result:
				results++
			case *benchfmt.SyntaxError:
				t.Error(record)
			}
		}
		if results == 0 || results != strings.Count(text, "\nBenchmark") {
			t.Errorf("%d results in\n%s", results, text)
		}
	})
}

func TestAWarningAboutTheMachineIsGivenOnce(t *testing.T) {
	var out strings.Builder
	p := NewPrinter(&out, false)
	for _, busy := range []string{"0.7", "0.9"} {
		r := hostileReport(study.Axis{Name: "n", Values: strings.Fields("1 2 4")})
		r.Studies[0].Warnings = []document.Warning{{Kind: result.CodeOutsideLoad, Message: "load of " + busy}}
		p.Part(r)
	}
	if got := strings.Count(out.String(), "load of"); got != 1 {
		t.Errorf("it is given %d times", got)
	}
}

func TestNoTwoColumnsOfACSVShareAName(t *testing.T) {
	var out strings.Builder
	Write(&out, CSV, hostileReport(study.Axis{Name: "n", Values: strings.Fields("1 2")}, study.Axis{Name: "axis_n", Values: strings.Fields("a b")}))
	if want := "study,machine,axis_n,axis_axis_n,status,n,"; !strings.HasPrefix(out.String(), want) {
		t.Errorf("got %s, want %s", &out, want)
	}
}
