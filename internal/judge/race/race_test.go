package race

import (
	"slices"
	"testing"

	"github.com/sweetspot/sweetspot/internal/study"
)

// rounds returns a study in which setting i takes times[i] in each of n rounds, on a machine that keeps slowing down.
func rounds(n int, times ...float64) *study.Record {
	st := study.NewRecord(study.Plan{Objective: study.Time, Rule: study.DefaultRule, Settings: make([]study.Setting, len(times))})
	for round := 1; round <= n; round++ {
		for i, time := range times {
			st.Points[i].Add(study.Sample{Round: round, Readings: []study.Reading{{Unit: st.Objective.Unit, Value: time * (1 + float64(round)/10)}}})
		}
	}
	return st
}

func TestChoice(t *testing.T) {
	for _, c := range []struct {
		name    string
		study   *study.Record
		choice  int
		decided bool
	}{
		{"the smallest of equals", rounds(20, 1, 1, 1), 0, true},
		{"the knee", rounds(20, 4, 2, 1.01, 1), 2, true},
		{"just outside the tolerance", rounds(20, 1.06, 1), 1, true},
		{"too few rounds", rounds(3, 1.1, 1.01, 1), 1, false},
		{"no samples", rounds(0, 1, 1), -1, false},
	} {
		if choice, decided := Replay(c.study).Choice(); choice != c.choice || decided != c.decided {
			t.Errorf("%s: got %d, %v; want %d, %v", c.name, choice, decided, c.choice, c.decided)
		}
	}
}

func TestALateFailureVoidsWhatTheSettingProved(t *testing.T) {
	st := rounds(20, 2, 2, 1)
	r := Replay(st)
	st.Points[2].Failure = &study.Failure{}
	if choice, decided := r.Update(st).Choice(); choice != 0 || !decided {
		t.Errorf("got %d, %v; want the first, decided", choice, decided)
	}
}

func TestRetiredSettingsRerunEveryFourthRoundUnlessTwiceAsSlow(t *testing.T) {
	for n, want := range map[int][]bool{2: {true, true, true, true}, 3: {false, true, true, true}, 4: {false, false, true, true}} {
		if got := Replay(rounds(n, 3, 1.5, 1, 1)).Needs(); !slices.Equal(got, want) {
			t.Errorf("after %d rounds: got %v, want %v", n, got, want)
		}
	}
}
