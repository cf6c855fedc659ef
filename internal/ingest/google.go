package ingest

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sweetspot/sweetspot/internal/ingest/reading"
	"github.com/sweetspot/sweetspot/internal/quantity"
	"github.com/sweetspot/sweetspot/internal/study"
)

// Before version 1.9, Google Benchmark divided a run's time by its threads. Since then it gives
// each thread's. The CPU time is one thread's for an operation in both.

// A googleRun is one result.
type googleRun struct {
	Name      string  `json:"name"`
	Real      float64 `json:"real_time"`
	CPU       float64 `json:"cpu_time"`
	Unit      string  `json:"time_unit"`
	Items     float64 `json:"items_per_second"`
	Bytes     float64 `json:"bytes_per_second"`
	Failed    bool    `json:"error_occurred"`
	aggregate string
}

var (
	googleThreads   = regexp.MustCompile(`/threads:(\d+)`)
	googleAggregate = regexp.MustCompile(`_(mean|median|stddev|cv|BigO|RMS|min|max)$`)
	googleHeader    = regexp.MustCompile(`(?m)^[ >/*#]*Benchmark +Time(\(\w+\))? +CPU(\(\w+\))? +Iterations`)
	googleLine      = regexp.MustCompile(`^[ >/*#]*(\S.*?) +([\d.e+]+) (ns|us|ms|s) +([\d.e+]+) (?:ns|us|ms|s) +\d+(?: +(.*))?$`)
	googleRate      = regexp.MustCompile(`(?:items|bytes)_per_second=([\d.]+)([kMGT]i?)?`)
	googleKeys      = regexp.MustCompile(`(?s)^\s*\{.*"context".*"benchmarks"\s*:`)
)

func (r googleRun) threads() float64 {
	if m := googleThreads.FindStringSubmatch(r.Name); m != nil {
		n, _ := strconv.ParseFloat(m[1], 64)
		return max(n, 1)
	}
	return 1
}

type googleJSON struct{}

func (googleJSON) claims(text string) bool { return googleKeys.MatchString(head(text)) }

func (googleJSON) read(name, text string, opts Options) ([]*study.Record, error) {
	var file struct {
		Context struct {
			Version string `json:"library_version"` // given since 1.8.4
		}
		Benchmarks []googleRun
	}
	// It writes NaN and Infinity, which JSON does not have.
	if err := unmarshal([]byte(notANumber.ReplaceAllString(text, ": 0")), &file); err != nil {
		return nil, err
	}
	version := regexp.MustCompile(`^v?1\.(\d+)`).FindStringSubmatch(file.Context.Version)
	if file.Context.Version == "" || version != nil {
		byVersion := reading.Overall
		if version != nil && (len(version[1]) > 1 || version[1] == "9") {
			byVersion = reading.Each
		}
		opts.ThreadedTime = cmp.Or(opts.ThreadedTime, byVersion)
	}
	return readGoogle(name, file.Benchmarks, opts)
}

var notANumber = regexp.MustCompile(`: ?-?(NaN|Infinity|nan|inf)\b`)

type googleText struct{}

func (googleText) claims(text string) bool { return googleHeader.MatchString(head(text)) }

func (googleText) read(name, text string, opts Options) ([]*study.Record, error) {
	var studies []*study.Record
	// Each header starts another run of the program, which may be of other code.
	blocks := googleHeader.Split(text, -1)[1:]
	for i, block := range blocks {
		var runs []googleRun
		for line := range strings.SplitSeq(block, "\n") {
			if m := googleLine.FindStringSubmatch(strings.TrimRight(line, " ")); m != nil {
				r := googleRun{Name: m[1], Unit: m[3]}
				r.Real, _ = strconv.ParseFloat(m[2], 64)
				r.CPU, _ = strconv.ParseFloat(m[4], 64)
				if rate := googleRate.FindStringSubmatch(m[5]); rate != nil {
					_, scale := quantity.Decimal.Unprefix(rate[2])
					r.Items, _ = strconv.ParseFloat(rate[1], 64)
					r.Items *= scale
				}
				runs = append(runs, r)
			}
		}
		if runs == nil && (len(studies) > 0 || i < len(blocks)-1) {
			continue
		}
		found, err := readGoogle(name, runs, opts)
		if err != nil {
			return nil, err
		}
		for _, st := range found {
			if len(blocks) > 1 {
				st.By = st.By.With("table", strconv.Itoa(i+1))
			}
		}
		studies = append(studies, found...)
	}
	return studies, nil
}

func readGoogle(name string, runs []googleRun, opts Options) ([]*study.Record, error) {
	if err := timeOnly("Google Benchmark", opts); err != nil {
		return nil, err
	}
	runs = withoutAggregates(runs)
	whose := cmp.Or(opts.ThreadedTime, whoseTime(runs))
	note := "Settings were read from Google Benchmark's names, and samples from its wall times."
	if threaded := slices.ContainsFunc(runs, func(r googleRun) bool { return r.threads() > 1 }); threaded && whose == "" {
		return nil, askWhoseTime("Google Benchmark divided times by the threads before version 1.9, and this text does not show which it did", opts)
	} else if threaded && whose == reading.Each {
		note += " Those are each thread's, so they were divided by the threads."
	}
	var all []labelled
	for _, r := range runs {
		scale, _ := quantity.Seconds(cmp.Or(r.Unit, "ns"))
		if whose == reading.Each {
			scale /= r.threads()
		}
		one := labelled{label: r.Name, metric: study.Time, samples: []study.Sample{study.Timed(r.Real * scale)}}
		if r.Failed {
			one.failure = &study.Failure{Reason: "the benchmark reported an error"}
		}
		all = append(all, one)
	}
	return labelling{file: name, note: note}.studies(all, opts)
}

// withoutAggregates keeps the repetitions of each benchmark, or else their median, or else their mean.
func withoutAggregates(runs []googleRun) []googleRun {
	rank := func(r googleRun) int { return slices.Index([]string{"_mean", "_median", ""}, r.aggregate) }
	best := map[string]int{}
	for i := range runs {
		r := &runs[i]
		r.aggregate = googleAggregate.FindString(r.Name)
		r.Name = strings.TrimSuffix(r.Name, r.aggregate)
		best[r.Name] = max(best[r.Name], rank(*r))
	}
	return slices.DeleteFunc(runs, func(r googleRun) bool { return rank(r) != best[r.Name] })
}

// whoseTime tells the convention by the figures, or returns "". One thread cannot use more CPU time than
// has passed for it. And a rate by the wall clock is that of all the threads together.
func whoseTime(runs []googleRun) (whose reading.ThreadedTime) {
	alone := map[string]float64{} // items in an operation
	for _, r := range runs {
		if r.threads() == 1 {
			alone[googleThreads.ReplaceAllString(r.Name, "")] = r.Real * (r.Items + r.Bytes)
		}
	}
	for _, r := range runs {
		ownClock := !strings.Contains(r.Name, "/process_time") && !strings.Contains(r.Name, "/manual_time")
		if r.threads() > 1 && ownClock && r.Real < 0.8*r.CPU {
			return reading.Overall
		}
		one := alone[googleThreads.ReplaceAllString(r.Name, "")]
		if r.threads() > 1 && one > 0 && strings.Contains(r.Name, "/real_time") && r.Real*(r.Items+r.Bytes) > 0.9*r.threads()*one {
			whose = reading.Each
		}
	}
	return whose
}
