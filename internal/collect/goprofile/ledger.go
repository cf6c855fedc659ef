package goprofile

import (
	"cmp"
	"slices"

	"github.com/sweetspot/sweetspot/internal/collect/gocode"
	"github.com/sweetspot/sweetspot/internal/evidence"
)

// A ledger adds up time by activity and line.
type ledger map[charge]float64

type charge struct {
	gocode.Call
	activity evidence.Activity
}

// keptSites bounds the size of a journal. Smaller sites keep their activity but lose their line.
const keptSites = 16

func (l ledger) sites(code gocode.Code) []evidence.Site {
	var charges []charge
	for c, seconds := range l {
		if seconds > 0 {
			charges = append(charges, c)
		}
	}
	slices.SortFunc(charges, func(a, b charge) int {
		byPlace := cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, cmp.Compare(a.activity, b.activity))
		return cmp.Or(cmp.Compare(l[b], l[a]), byPlace)
	})
	sites := []evidence.Site{}
	for i, c := range charges {
		site := evidence.Site{Activity: c.activity, Seconds: l[c]}
		if i < keptSites {
			site.Frame = code.Locate(c.Call)
		}
		same := func(s evidence.Site) bool { return s.Frame == site.Frame && s.Activity == site.Activity }
		if at := slices.IndexFunc(sites, same); at >= 0 {
			sites[at].Seconds += site.Seconds
		} else {
			sites = append(sites, site)
		}
	}
	return sites
}
