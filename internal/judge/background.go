package judge

import (
	"slices"

	"github.com/sweetspot/sweetspot/internal/result"
	"github.com/sweetspot/sweetspot/internal/study"
)

// This file judges the processes that outlived a command.

// settingsWhere names the settings of which some run was so.
func (v *view) settingsWhere(was func(study.Usage) bool) (settings []study.Setting) {
	for i, p := range v.Points {
		if slices.ContainsFunc(p.Usage, was) {
			settings = append(settings, v.name(i))
		}
	}
	return settings
}

func leftProcesses(u study.Usage) bool { return u.Leftover }

func (v *view) leftover() study.Warning {
	settings := v.settingsWhere(leftProcesses)
	switch {
	case settings == nil:
		return nil
	case v.unevenLeftover():
		return result.UnevenLeftover{Settings: settings}
	}
	return result.Leftover{}
}

// unevenLeftover reports whether processes were ended at some settings and not at others.
// What looks like a daemon may be work that waits for something, and then the first were spared it.
func (v *view) unevenLeftover() bool {
	if study.HasWarning(v.Warnings, result.CodeUnevenLeftover) { // a saved report keeps only that
		return true
	}
	watched := func(study.Usage) bool { return true }
	left := len(v.settingsWhere(leftProcesses))
	return left > 0 && left < len(v.settingsWhere(watched))
}

func (v *view) background() study.Warning {
	settings := v.settingsWhere(func(u study.Usage) bool { return u.Background > v.Rule.Tolerance*u.Elapsed })
	if settings == nil {
		return nil
	}
	return result.Background{Settings: settings}
}
