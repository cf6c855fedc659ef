package cli

import (
	"fmt"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/sweetspot/sweetspot/internal/measure/sweep"
	"github.com/sweetspot/sweetspot/internal/quantity"
	"github.com/sweetspot/sweetspot/internal/report"
	"github.com/sweetspot/sweetspot/internal/study"
)

// A progress tells the user how a sweep is going. It is drawn only between runs.
type progress struct {
	app   *app
	line  bool // redraw one line, as on a terminal
	drawn time.Time
	plans []study.Plan

	// asOne says that the studies are not counted, and that their time in all is
	// expected, or unknown if that is zero. Otherwise the first round gives an estimate.
	asOne    bool
	expected time.Duration
	promised bool // the expected time has been given
	warned   bool // that the budget will be overrun

	end  time.Time // of several studies, as last estimated
	told time.Time // the end that the user was last told of
}

// redrawAfter keeps the drawing from costing more than quick runs do.
const redrawAfter = 100 * time.Millisecond

func (p *progress) begin(plans []study.Plan) {
	p.plans = plans
	if p.expected > 0 {
		p.promise(p.expected)
	}
	if p.counted() {
		p.app.hint("There are %d studies. Ctrl-C gives the answer so far.", len(plans))
	}
}

// counted reports whether the user is told which study of how many is running.
func (p *progress) counted() bool { return !p.asOne && len(p.plans) > 1 }

func (p *progress) update(index int, now sweep.Progress) {
	if now.Overrun > 0 && !p.warned && !p.asOne {
		p.clear()
		p.app.hint("The first round will take about %s, which is over -budget %s. For a hard limit, use -max-time.",
			quantity.Roughly(now.Overrun.Seconds()), p.plans[index].Effort.Budget)
		p.warned = true
	}
	if !p.promised && !p.asOne && !p.counted() && now.Total > 0 {
		p.promiseSweep(now)
	}
	slow := now.Phase.Slow() // so the line must not be left stale
	if p.line && (time.Since(p.drawn) >= redrawAfter || slow) {
		fmt.Fprint(p.app.stderr, "\r"+ansi.EraseLineRight, p.describe(index, now))
		p.drawn = time.Now()
	}
}

func (p *progress) promise(total time.Duration) {
	p.clear()
	p.app.hint("Expect up to %s. Ctrl-C gives the answer so far.", quantity.Roughly(total.Seconds()))
	p.promised = true
}

// promiseSweep gives the time that is expected, and the most that it may be if that is much more.
func (p *progress) promiseSweep(now sweep.Progress) {
	most := now.Total - now.Elapsed
	if 3*now.Left > 2*most {
		p.promise(now.Total)
		return
	}
	p.clear()
	p.app.hint("Expect about %s more, and up to %s. Ctrl-C gives the answer so far.",
		quantity.Roughly(now.Left.Seconds()), quantity.Roughly(most.Seconds()))
	p.promised = true
}

// estimate passes on how long the rest of several studies should take: once it is known, and if it changes much.
func (p *progress) estimate(done int, left time.Duration) {
	if !p.counted() || left == 0 {
		return
	}
	p.end = time.Now().Add(left)
	if p.end.Sub(p.told).Abs() > max(left/2, time.Minute) {
		p.told = p.end
		p.app.hint("%d of %d studies are done. Expect about %s more.", done, len(p.plans), quantity.Roughly(left.Seconds()))
	}
}

func (p *progress) describe(index int, now sweep.Progress) string {
	line := strings.TrimSpace(fmt.Sprintf("%s %s", now.Phase, now.Setting))
	if now.Phase == sweep.Racing {
		line = fmt.Sprintf("round %d", now.Round)
	}
	if left := time.Until(p.end); left > 0 {
		line += ", about " + quantity.Roughly(left.Seconds()) + " left in all"
	} else if now.Left > 0 {
		line += ", about " + quantity.Roughly(now.Left.Seconds()) + " left"
	}
	if len(now.Leader) > 0 {
		line += ", leader " + now.Leader.String()
	}
	name := report.Shorten(report.Clean(p.plans[index].Title()), 22)
	if p.counted() {
		name = fmt.Sprintf("%d/%d %s", index+1, len(p.plans), name)
	}
	return report.Shorten(name+": "+report.Clean(line), report.Width-1)
}

func (p *progress) clear() {
	if !p.drawn.IsZero() {
		fmt.Fprint(p.app.stderr, "\r"+ansi.EraseLineRight)
		p.drawn = time.Time{}
	}
}
