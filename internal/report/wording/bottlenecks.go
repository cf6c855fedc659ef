package wording

import (
	"fmt"
	"slices"

	"github.com/sweetspot/sweetspot/internal/explain"
	"github.com/sweetspot/sweetspot/internal/quantity"
	"github.com/sweetspot/sweetspot/internal/report/document"
	"github.com/sweetspot/sweetspot/internal/result"
	"github.com/sweetspot/sweetspot/internal/study"
)

// bottlenecks words each limit with what it costs. The step is that of the ones that were measured.
func bottlenecks(all []result.Bottleneck, step result.Step) (docs []document.Bottleneck) {
	for i, b := range all {
		doc := document.Bottleneck{Bottleneck: b, Evidence: []string{}, Effect: effect(b, i)}
		doc.Where = append([]study.Location{}, b.Where...)
		share := quantity.Percent(b.Share)
		switch d := b.Diagnosis.(type) {
		case explain.Held:
			held(&doc, d)
		case explain.OneGoroutine:
			oneGoroutine(&doc, d)
		case explain.FewTasks:
			fewTasks(&doc, d)
		case explain.Sleeps:
			doc.Summary = fmt.Sprintf("Sleep or I/O that more cores do not overlap takes %s of the time.", share)
			doc.Advice = "Overlap more of the waits, or wait less often by batching or caching."
		case explain.Pauses:
			doc.Summary = fmt.Sprintf("The collector stops every core for %s of the time that one core takes.", share)
			doc.Advice = "Allocate less at these lines, or raise GOGC, so that it runs less often."
		case explain.HeldUp:
			h := wordHoldup(d)
			doc.Summary, doc.Evidence, doc.Advice = sentence(h.reason), append(doc.Evidence, h.evidence...), h.advice
			if !d.Forecast {
				doc.Summary = fmt.Sprintf("On the cores at hand, %s of the time is lost because %s.", share, h.reason)
			}
		default:
			a := account{step: step}
			a.diagnose(d)
			doc.Summary = fmt.Sprintf("On the cores at hand, %s of the time is lost to %s.", share, lostTo[b.Cause])
			doc.Evidence, doc.Advice = append(doc.Evidence, a.Evidence...), a.Advice
		}
		docs = append(docs, doc)
	}
	return docs
}

// lostTo names each cause to which a measured step can lose time.
var lostTo = map[result.Cause]string{
	explain.Cores:     "slow cores",
	explain.Lock:      "a lock",
	explain.CacheLine: "a shared cache line",
	explain.Serial:    "serial work",
	explain.Imbalance: "uneven shares",
	explain.Producer:  "a lone producer",
	explain.Handoff:   "handing tasks over",
	explain.GC:        "the collector",
	explain.Waiting:   "waiting",
	explain.Memory:    "slow memory",
}

// effect says what a bottleneck costs, given how many come before it.
func effect(b result.Bottleneck, before int) string {
	times := func(ratio float64) string { return quantity.Rounded(ratio) + "×" }
	text := ""
	if b.Ceiling > 0 {
		text = fmt.Sprintf("It caps the speedup at %s. ", times(b.Ceiling))
	}
	earlier := map[int]string{1: "1 is", 2: "1 and 2 are"}[before]
	if earlier == "" {
		earlier = "those above are"
	}
	const slight = 1.1
	switch {
	case b.GainAfter > 0 && b.Gain < slight && before > 0:
		text += fmt.Sprintf("It matters once %s fixed, and then gains %s.", earlier, times(b.GainAfter))
	case b.GainAfter > 0 && before > 0:
		text += fmt.Sprintf("Without it: %s faster, or %s once %s fixed.", times(b.Gain), times(b.GainAfter), earlier)
	case b.Gain >= slight:
		text += fmt.Sprintf("Without it: %s faster.", times(b.Gain))
	case b.Gain > 0:
		text += "Fixing it alone gains little, since the next is about as tight."
	}
	return text
}

func place(at study.Location) string { return fmt.Sprintf("%s:%d", at.File, at.Line) }

func held(doc *document.Bottleneck, d explain.Held) {
	share := quantity.Percent(d.Share)
	doc.Advice = "Move that work out of the lock, split the lock into shards, " +
		"or give each worker its own state and merge at the end."
	switch {
	case d.Channel && d.Holders > 1:
		doc.Summary = fmt.Sprintf("A semaphore admits only %d goroutines at a time.", d.Holders)
		doc.Advice = "Raise its capacity with the cores, or hold it only around what needs it."
	case d.Channel:
		doc.Summary = fmt.Sprintf("A channel is held as a lock for %s of the work.", share)
	case d.Holders > 1:
		doc.Summary = fmt.Sprintf("Too few locks, about %d, are held for %s of the work.", d.Holders, share)
	default:
		doc.Summary = fmt.Sprintf("A lock is held for %s of the work.", share)
	}
	if d.Asleep && d.Holders == 1 {
		doc.Advice = "Give the lock up before the sleep or I/O: copy what that needs, and take the lock again afterwards."
	}
	spot := d.Inside
	if spot == nil {
		return
	}
	doing := "at "
	switch {
	case spot.Asleep:
		doing = "in sleep or I/O, at "
	case spot.Calls != "":
		doing = "in " + spot.Calls + ", at "
	}
	doc.Evidence = append(doc.Evidence,
		fmt.Sprintf("Its holder spends %s of that time %s%s.", quantity.Percent(spot.Share), doing, place(spot.Location)))
	if !slices.Contains(doc.Where, spot.Location) {
		doc.Where = append(doc.Where, spot.Location)
	}
}

func oneGoroutine(doc *document.Bottleneck, d explain.OneGoroutine) {
	share := quantity.Percent(doc.Share)
	switch {
	case d.Feeds:
		doc.Summary = fmt.Sprintf("One goroutine does %s of the work, and feeds the rest.", share)
		doc.Advice = "Move its work into the goroutines that it feeds, or run several of it."
	case d.Stage:
		doc.Summary = fmt.Sprintf("One goroutine does %s of the work, beside the rest.", share)
		doc.Advice = "Move its work into the other goroutines, or run several of it."
	default:
		doc.Summary = fmt.Sprintf("One goroutine does %s of the work, while the rest wait.", share)
		doc.Advice = "Move that part into the workers, or overlap it with them."
	}
}

func fewTasks(doc *document.Bottleneck, d explain.FewTasks) {
	if d.Uneven {
		doc.Summary = fmt.Sprintf("The tasks are uneven: the rest wait for one that has %s of the work.",
			quantity.Percent(doc.Share))
		doc.Advice = "Cut the work into more and smaller pieces, and let workers take the next when they are free, " +
			"largest first."
		return
	}
	doc.Summary = fmt.Sprintf("There are too few tasks: only %d of these goroutines work at a time.", d.Most)
	doc.Advice = "Size the number of workers and of tasks by runtime.GOMAXPROCS(0)."
}
