package observe

import (
	"cmp"
	"slices"

	"github.com/sweetspot/sweetspot/internal/study"
)

// A ledger adds up time by activity and line.
type ledger map[charge]float64

type charge struct {
	frame
	activity study.Activity
}

// keptSites bounds the size of a journal. Smaller sites keep their activity but lose their line.
const keptSites = 16

func (l ledger) sites(code Code) []study.Site {
	var charges []charge
	for c, seconds := range l {
		if seconds > 0 {
			charges = append(charges, c)
		}
	}
	slices.SortFunc(charges, func(a, b charge) int {
		byPlace := cmp.Or(cmp.Compare(a.file, b.file), a.line-b.line, cmp.Compare(a.activity, b.activity))
		return cmp.Or(cmp.Compare(l[b], l[a]), byPlace)
	})
	sites := []study.Site{}
	for i, c := range charges {
		site := study.Site{Activity: c.activity, Seconds: l[c]}
		if i < keptSites {
			site.Location = code.locate(c.frame)
		}
		same := func(s study.Site) bool { return s.Location == site.Location && s.Activity == site.Activity }
		if at := slices.IndexFunc(sites, same); at >= 0 {
			sites[at].Seconds += site.Seconds
		} else {
			sites = append(sites, site)
		}
	}
	return sites
}
