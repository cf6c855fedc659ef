package judge

import (
	"slices"

	"github.com/sweetspot/sweetspot/internal/result"
	"github.com/sweetspot/sweetspot/internal/study"
)

// rivals returns each rival command's own sweet spot, by the medians. The race does not wait to be sure of a loser's.
func (v *view) rivals(choice int) (all []result.Rival) {
	at := slices.IndexFunc(v.Axes, func(a study.Axis) bool { return a.Name == study.Commands })
	if at < 0 || len(v.Axes) < 2 || len(v.Axes[at].Values) < 2 {
		return nil
	}
	for _, name := range v.Axes[at].Values {
		own := v.where(func(i int) bool { return v.eligible(i) && v.Points[i].Setting.Get(study.Commands) == name })
		best := v.best(own)
		if best < 0 {
			continue
		}
		pick := own[slices.IndexFunc(own, func(i int) bool { return v.ratio(i, best) <= 1+v.Rule.Tolerance })]
		if slices.Contains(own, choice) {
			pick = choice
		}
		all = append(all, result.Rival{Command: name, Best: v.name(pick), Median: v.median(pick), Slower: v.ratio(pick, choice)})
	}
	return all
}

// giveUpWouldSave says what ending the slowest runs early would have spared, if that is much. Otherwise it returns nil.
func (v *view) giveUpWouldSave(fastest int) result.Remark {
	const factor, leastSeconds, leastShare = 3, 2, 0.3
	if v.Source != study.Command || v.Objective != study.Time || slices.ContainsFunc(v.Points, study.Point.Abandoned) {
		return nil
	}
	limit := factor * v.median(fastest)
	var total, saved float64
	for i, p := range slices.Concat(v.Points, v.Explored) {
		times := slices.Concat(v.Values(&p), p.Untimed)
		for _, t := range times {
			total += t
			if slices.Min(times) > limit && i != fastest {
				saved += t - limit
			}
		}
	}
	if saved < leastSeconds || saved < leastShare*total {
		return nil
	}
	return result.GiveUpWouldSave{Factor: factor, Seconds: saved, Share: saved / total}
}
