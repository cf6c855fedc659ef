package chart

import (
	"fmt"
	"strings"
)

// A Point is a value, with its interval if High is above Low.
type Point struct {
	X, Y, Low, High float64
	Tip             string
	Marked          bool // it is the sweet spot
}

// A Stroke says how a series is drawn.
type Stroke int

const (
	Joined  Stroke = iota // marks joined by a line, within a band
	Scatter               // small marks alone
	Ideal                 // a dotted guide, cut where it leaves the chart
	Model                 // a dashed guide
)

// A Series is points in ascending X.
type Series struct {
	Name   string
	Stroke Stroke
	Points []Point
}

// Lines is a chart of series against two axes.
type Lines struct {
	Title  string
	X, Y   Axis
	Series []Series
	Rules  []Tick // labelled vertical lines
}

// SVG draws the chart.
func (l Lines) SVG() string {
	var xs, ys []float64
	for _, s := range l.Series {
		for _, p := range s.Points {
			if s.Stroke == Joined || s.Stroke == Scatter {
				xs, ys = append(xs, p.X), append(ys, p.Y)
			}
			if p.High > p.Low {
				ys = append(ys, min(p.High, 1.5*p.Y), max(p.Low, p.Y/1.5)) // one wild interval must not flatten the rest
			}
		}
	}
	l.X.cover(xs)
	l.Y.cover(ys)
	c := new(canvas)
	top := l.legend(c) + 18
	left, bottom := 0.0, top+200
	for _, t := range l.Y.Ticks {
		left = max(left, textWidth(t.Label)+10)
	}
	l.X.from, l.X.to, l.Y.from, l.Y.to = left+12, width-20, bottom, top
	for _, t := range l.Y.Ticks {
		c.line("grid", left, l.Y.at(t.Value), width-8, l.Y.at(t.Value))
		c.text(left-6, l.Y.at(t.Value)+4, "end", "", t.Label)
	}
	l.X.drawBelow(c, top, bottom)
	for _, rule := range l.Rules {
		if rule.Value >= l.X.low && rule.Value <= l.X.high {
			x := l.X.at(rule.Value)
			c.line("guide", x, top, x, bottom)
			l.beside(c, x, bottom-6, 5, rule.Label)
		}
	}
	for i, s := range l.Series {
		c.series(i, func() { l.draw(c, i, s) })
	}
	return c.finish(l.Title, bottom+44)
}

// beside writes a label to the right of x, or to its left where there is no room.
func (l *Lines) beside(c *canvas, x, y, gap float64, label string) {
	if x+gap+textWidth(label) > width {
		c.text(x-gap, y, "end", "halo", label)
	} else {
		c.text(x+gap, y, "start", "halo", label)
	}
}

// legend names the series, if there are several, and returns the height that it took.
func (l *Lines) legend(c *canvas) float64 {
	const most = 12
	if len(l.Series) < 2 || len(l.Series) > most {
		return 0
	}
	x, y := 4.0, 14.0
	for i, s := range l.Series {
		name := clip(s.Name, 44)
		if x+26+textWidth(name) > width {
			x, y = 4, y+18
		}
		if class := guideClass[s.Stroke]; class != "" {
			c.line(class, x, y-4, x+18, y-4)
		} else {
			c.series(i, func() { c.mark(i, x+11, y-4, 4) })
		}
		c.text(x+22, y, "start", "", name)
		x += 30 + textWidth(name)
	}
	return y
}

var guideClass = map[Stroke]string{Ideal: "guide", Model: "model"}

func (l *Lines) draw(c *canvas, i int, s Series) {
	y := func(v float64) float64 { return l.Y.at(min(max(v, l.Y.low), l.Y.high)) }
	xy := func(x, v float64) string { return fmt.Sprintf("%.1f,%.1f ", l.X.at(x), y(v)) }
	var line, upper strings.Builder
	lower := ""
	for _, p := range s.Points {
		if s.Stroke == Ideal && p.Y > l.Y.high {
			break
		}
		low, high := p.Y, p.Y
		if p.High > p.Low {
			low, high = p.Low, p.High
		}
		if s.Stroke != Scatter {
			line.WriteString(xy(p.X, p.Y))
			upper.WriteString(xy(p.X, high))
			lower = xy(p.X, low) + lower
		}
	}
	if class := guideClass[s.Stroke]; class != "" {
		c.add(`<polyline class="%s" points="%s"/>`, class, line.String())
		return
	}
	radius := 2.2
	if s.Stroke == Joined {
		radius = 3.5
		c.add(`<polygon class="band" points="%s%s"/>`, upper.String(), lower)
		c.add(`<polyline class="line" points="%s"/>`, line.String())
	}
	for _, p := range s.Points {
		if p.Marked {
			c.add(`<circle class="ring" cx="%.1f" cy="%.1f" r="8"/>`, l.X.at(p.X), y(p.Y))
			l.beside(c, l.X.at(p.X), y(p.Y)+22, 6, "sweet spot")
		}
		c.point(i, l.X.at(p.X), y(p.Y), radius, p.Tip)
	}
}
