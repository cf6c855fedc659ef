package wording

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/sweetspot/sweetspot/internal/english"
	"github.com/sweetspot/sweetspot/internal/explain"
	"github.com/sweetspot/sweetspot/internal/quantity"
	"github.com/sweetspot/sweetspot/internal/study"
)

// This file words what was seen of a command's threads and processes.

// A holdup is one in words.
type holdup struct {
	reason   string // a clause, which can follow "because"
	evidence []string
	advice   string
}

func (a *account) heldUp(d explain.HeldUp) {
	h := wordHoldup(d)
	if d.Kind == study.Blocked {
		a.waits(d.Waits)
	}
	if d.Waits.Overlapping {
		a.Summary = "Nothing stops it yet: " + h.reason + ", and the waits overlap."
	} else {
		a.because("%s.", h.reason)
		a.Advice = h.advice
	}
	a.Evidence = append(a.Evidence, h.evidence...)
}

func wordHoldup(d explain.HeldUp) holdup {
	switch d.Kind {
	case study.Turns:
		return turns(d)
	case study.Phase:
		return phase(d)
	case study.LongTask:
		return longTask(d)
	case study.Stage:
		return stage(d)
	}
	return blocked(d)
}

// sentence makes one of a clause that begins with a word of ours, or with a quotation mark.
func sentence(clause string) string { return strings.ToUpper(clause[:1]) + clause[1:] + "." }

func command(c study.Culprit) string { return `"` + cmp.Or(c.Command, c.Program) + `"` }

// who names a culprit: by its thread if its process has several, and by its program if another started that.
func who(c study.Culprit) string {
	name := command(c)
	if c.Command != "" && !strings.Contains(c.Command, c.Program) && c.Runtime == "" {
		name = fmt.Sprintf("%q, under %s,", c.Program, name)
	}
	switch {
	case c.Thread == "":
		return name
	case c.Thread == "main thread":
		return "the main thread of " + name
	case strings.HasPrefix(c.Thread, "thread "):
		return c.Thread + " of " + name
	}
	return `the thread "` + c.Thread + `" of ` + name
}

// whoAtEnd is who, for the end of a clause.
func whoAtEnd(c study.Culprit) string { return strings.TrimSuffix(who(c), ",") }

// isSeries reports whether a culprit that runs alone stands for many brief processes.
func isSeries(c study.Culprit) bool { return c.Threads > 2 && c.Runtime != study.GoRuntime }

// shareOfRun words some seconds of a run's time.
func shareOfRun(d explain.HeldUp, seconds float64) string {
	text := quantity.Percent(min(1, seconds/d.Time)) + " of the time"
	if d.Forecast {
		text += " on those cores"
	}
	return text
}

func turns(d explain.HeldUp) holdup {
	c := d.Culprits[0]
	h := holdup{
		reason: "its threads take turns, as at a lock",
		advice: "Hold the lock for less time, split it into shards, or give each worker its own state and merge at the end.",
	}
	threads := english.Plural(c.Threads, "thread")
	if c.Thread != "" && c.Thread != "main thread" && !strings.HasPrefix(c.Thread, "thread ") {
		threads += ` such as "` + c.Thread + `"`
	}
	h.evidence = []string{fmt.Sprintf("For %s, %s in %s wait for each other, and on average %.1f can run.",
		shareOfRun(d, d.Seconds), threads, command(c), c.Width)}
	if d.Spinning >= 0.05 {
		h.evidence = append(h.evidence, fmt.Sprintf("Another %s of the cores goes on the same work taking longer, "+
			"as it does when threads spin for a lock and hand it over.", quantity.Percent(d.Spinning)))
	}
	if c.Runtime == study.CPython {
		h.reason = "its threads take turns, probably at Python's interpreter lock"
		h.advice = "Use processes in place of threads, as with multiprocessing or ProcessPoolExecutor."
	}
	return h
}

// when words the part of a run in which a culprit holds it up.
func when(d explain.HeldUp, c study.Culprit) string {
	const edge = 0.07 // of the run, within which something counts as first or last
	first, last := c.From <= edge*d.Wall, c.To >= (1-edge)*d.Wall
	length := quantity.Duration(c.Seconds)
	switch {
	case c.Seconds >= (1-edge)*d.Time:
		return "throughout"
	case c.Spells == 2 && first && last:
		return "at the start and the end, for " + length
	case c.Spells > 1 || c.Seconds < (c.To-c.From)/2 && !d.Forecast || first && last:
		return "on and off, for " + length + " in all"
	case first:
		return "for the first " + length
	case last:
		return "for the last " + length
	case d.Forecast:
		return "for " + length + " in the middle"
	}
	return fmt.Sprintf("for %s, from %s on", length, quantity.Duration(c.From))
}

func phase(d explain.HeldUp) holdup {
	alone := func(c study.Culprit) string {
		if isSeries(c) {
			return fmt.Sprintf("processes such as %s run one after another %s", command(c), when(d, c))
		}
		return who(c) + " runs alone " + when(d, c)
	}
	h := holdup{
		reason: alone(d.Culprits[0]),
		advice: "Move that part into the workers, or overlap it with them.",
	}
	for _, c := range d.Culprits[1:] {
		h.evidence = append(h.evidence, sentence("also, "+alone(c)))
	}
	h.evidence = append(h.evidence, fmt.Sprintf("Serial work takes %s, of %s.",
		shareOfRun(d, d.Seconds), quantity.Duration(d.Time)))
	return h
}

func longTask(d explain.HeldUp) holdup {
	c := d.Culprits[0]
	const several = 1.75 // threads, on average
	if c.Width >= several && c.Seconds > 0 {
		return holdup{
			reason: fmt.Sprintf("there are too few tasks, or uneven ones: about %.0f can run at a time", c.Width),
			evidence: []string{fmt.Sprintf("That is so for %s. The last to end is %s.",
				shareOfRun(d, d.Seconds), whoAtEnd(c))},
			advice: "Cut the work into more and smaller pieces, and let workers take the next when they are free, " +
				"largest first.",
		}
	}
	took := c.To - c.Start
	if d.Forecast || c.Spells > 1 || c.Threads > 1 {
		took = c.Work
	}
	h := holdup{
		reason: fmt.Sprintf("one task outlasts the rest: %s takes %s of the %s",
			who(c), quantity.Duration(min(took, d.Time)), quantity.Duration(d.Time)),
		evidence: []string{"It runs alone " + when(d, c) + "."},
		advice:   "Split it, or cut the work into more and smaller pieces.",
	}
	if c.Threads > 1 {
		h.reason = "its tasks are uneven: the rest wait for one such as " + whoAtEnd(c)
		h.evidence = []string{"One runs alone " + when(d, c) + "."}
	}
	const late = 0.15 // of the run
	if c.Start > late*d.Wall && c.Spells == 1 && c.Threads == 1 {
		h.advice = "Start it first, or split it."
	}
	return h
}

func stage(d explain.HeldUp) holdup {
	c := d.Culprits[0]
	busy := whoAtEnd(c)
	if isSeries(c) {
		busy = "processes such as " + command(c) + ", one after another"
	}
	return holdup{
		reason: "one stage is always busy while the others wait: " + busy,
		evidence: []string{fmt.Sprintf("It holds them up for %s, in which %.1f threads can run on average.",
			shareOfRun(d, c.Seconds), c.Width)},
		advice: "Make that stage faster, move its work into the others, or run several of it.",
	}
}

// awaited words each wait, and what to do about it.
var awaited = map[study.Wait]struct{ what, advice string }{
	study.ForSleep: {"sleeps",
		"Sleep less, or let more of the sleeps overlap."},
	study.ForPipe: {"waits on a pipe",
		"Speed up what is at its other end, or pass larger pieces through it."},
	study.ForSocket: {"waits on a socket",
		"Raise the capacity of the service that it calls, or call it less often by batching or caching."},
	study.ForEvents: {"waits for a timer or an event",
		"Raise the capacity of what it waits for, or wait less often."},
	study.ForDiskRead: {"waits for reads from disk",
		"Read less or in larger pieces, keep the data in memory, or use a faster disk."},
	study.ForDiskWrite: {"waits for writes to disk",
		"Write less or in larger pieces, to separate files, or use a faster disk."},
	study.ForSync: {"waits for fsync",
		"Sync less often, by committing in batches, or use a disk that syncs faster."},
	study.ForFileLock: {"waits for a file lock",
		"Hold the lock for less time, or give each worker a file of its own."},
}

func blocked(d explain.HeldUp) holdup {
	w, known := awaited[d.Wait]
	if !known {
		w = awaited[study.ForEvents]
	}
	return holdup{
		reason: "it " + w.what,
		evidence: []string{fmt.Sprintf("That keeps cores idle for %s, mostly in %s.",
			shareOfRun(d, d.Seconds), command(d.Culprits[0]))},
		advice: "More cores will not help. " + w.advice,
	}
}

// gaps says what the watcher could not see.
func gaps(g study.Gaps) (lines []string) {
	switch {
	case g.Blind:
		lines = append(lines, "Too little of its threads was seen to go by: the run is too short, or its work is done "+
			"by processes that are hidden or live for a millisecond or less.")
	case g.Unseen > 0:
		lines = append(lines, fmt.Sprintf("%s of its CPU time went on threads that came and went between looks, "+
			"or were hidden, so the evidence is thinner.", quantity.Percent(g.Unseen)))
	}
	if g.Interval > 0 && !g.Blind {
		lines = append(lines, fmt.Sprintf("Its threads were looked at only every %s, so the shares are rough.",
			quantity.Duration(g.Interval)))
	}
	if g.Opaque > 0 {
		lines = append(lines, fmt.Sprintf("The system calls of %s could not be read, as in some containers "+
			"or after setuid, so less is known of what it waits for.", english.Plural(g.Opaque, "thread")))
	}
	if g.Unwatched > 0 {
		lines = append(lines, fmt.Sprintf("The findings and the memory leave out %s that could not be followed, "+
			"being hidden or too many.", english.Plural(g.Unwatched, "thread")))
	}
	return lines
}
