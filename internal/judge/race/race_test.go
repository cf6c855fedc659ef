package race

import (
	"testing"

	"github.com/sweetspot/sweetspot/internal/study"
)

// rounds returns a study in which setting i takes times[i] in each of n rounds, on a machine that keeps slowing down.
func rounds(n int, times ...float64) *study.Record {
	st := study.NewRecord(study.Plan{Objective: study.Time, Rule: study.DefaultRule, Settings: make([]study.Setting, len(times))})
	for round := 1; round <= n; round++ {
		for i, time := range times {
			st.Points[i].Add(study.Sample{Round: round, Readings: []study.Reading{{Name: st.Objective.Unit, Value: time * (1 + float64(round)/10)}}})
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
		if choice, decided := replay(c.study).Choice(); choice != c.choice || decided != c.decided {
			t.Errorf("%s: got %d, %v; want %d, %v", c.name, choice, decided, c.choice, c.decided)
		}
	}
}

func TestALateFailureVoidsWhatTheSettingProved(t *testing.T) {
	st := rounds(20, 2, 2, 1)
	r := replay(st)
	st.Points[2].Failure = &study.Failure{}
	if choice, decided := r.Update(st, everyone).Choice(); choice != 0 || !decided {
		t.Errorf("got %d, %v; want the first, decided", choice, decided)
	}
}

func TestARetiredSettingRestsUntilTheRaceHasDoubledInLength(t *testing.T) {
	rec := rounds(3, 3, 1, 1)
	for round := 4; round <= 6; round++ {
		r := replay(rec)
		if !r.Retired(0) || !r.Provisional(0) || r.Needs()[0] || r.Due(0) != (round == 6) {
			t.Errorf("before round %d: retired %v, due %v", round, r.Retired(0), r.Due(0))
		}
		for _, i := range []int{1, 2} {
			rec.Points[i].Add(study.Sample{Round: round, Readings: study.Timed(1.2).Readings})
		}
	}
	if replay(rounds(6, 9, 1)).Provisional(0) {
		t.Error("six runs do not make a retirement final")
	}
}

func TestOneFastRunKeepsASettingInTheRace(t *testing.T) {
	rec := rounds(3, 3, 1)
	rec.Points[0].Untimed = []float64{0.9}
	if replay(rec).Retired(0) {
		t.Error("it is retired")
	}
}

func everyone(int) bool { return true }

func replay(rec *study.Record) *Race { return (*Race)(nil).Update(rec, everyone) }
