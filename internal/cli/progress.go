package cli

import (
	"fmt"
	"time"

	"github.com/sweetspot/sweetspot/internal/measure/sweep"
	"github.com/sweetspot/sweetspot/internal/quantity"
	"github.com/sweetspot/sweetspot/internal/report"
	"github.com/sweetspot/sweetspot/internal/study"
)

// A progress tells the user how a sweep is going. It is drawn only between runs.
type progress struct {
	app      *app
	line     bool // redraw one line, as on a terminal
	drawn    time.Time
	promised bool // the expected total has been given
	study    int  // from 1
	studies  int  // zero if they need no counting
}

func (p *progress) update(st *study.Record, now sweep.Progress) {
	if !p.promised && now.Total > 0 {
		p.promise(fmt.Sprintf("Expect up to %s", quantity.Roughly(now.Total.Seconds()*float64(max(1, p.studies-p.study+1)))))
	}
	if p.line && (time.Since(p.drawn) >= 100*time.Millisecond || now.Phase == sweep.Explaining) {
		fmt.Fprint(p.app.stderr, "\r\x1b[K", p.describe(st, now))
		p.drawn = time.Now()
	}
}

func (p *progress) promise(total string) {
	if p.clear(); p.studies > 1 {
		total += fmt.Sprintf(" for %d studies", p.studies)
	}
	p.app.hint("%s. Ctrl-C gives the answer so far.", total)
	p.promised = true
}

func (p *progress) describe(st *study.Record, now sweep.Progress) string {
	line := fmt.Sprintf("%s %s", now.Phase, now.Setting)
	if now.Phase == sweep.Racing {
		line = fmt.Sprintf("round %d", now.Round)
	}
	if now.Total > 0 {
		line += ", up to " + quantity.Roughly((now.Total - now.Elapsed).Seconds()) + " left"
	}
	if len(now.Leader) > 0 {
		line += ", leader " + now.Leader.String()
	}
	name := report.Shorten(report.Clean(study.Title(st.Name, st.By)), 22)
	if p.studies > 1 {
		name = fmt.Sprintf("%d/%d %s", p.study, p.studies, name)
	}
	return report.Shorten(name+": "+report.Clean(line), report.Width-1)
}

func (p *progress) clear() {
	if !p.drawn.IsZero() {
		fmt.Fprint(p.app.stderr, "\r\x1b[K")
		p.drawn = time.Time{}
	}
}
