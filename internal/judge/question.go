package judge

import "github.com/sweetspot/sweetspot/internal/study"

// A Question is something that samples are taken to settle. Each also has a
// method that gives its answer, and the report is made from that same method,
// so sampling stops exactly when the report can say what it was waiting for.
type Question interface {
	// Needs marks the points that must run in the next round, and leaves other marks as they are.
	// A question is asked about one record only, which may have grown since the last call.
	Needs(rec *study.Record, needs []bool)
}

// A Scope is the size of a whole report, for which intervals must hold together.
type Scope struct{ Studies, Changes int }

// ScopeOf returns the scope of the report that the plans will make.
func ScopeOf(plans []study.Plan) Scope {
	scope := Scope{Studies: len(plans)}
	for _, plan := range plans {
		if plan.Kind == study.Versus {
			scope.Changes += max(len(study.NewRecord(plan).Points)/2, 1)
		}
	}
	return scope
}

// Questions returns everything that a plan asks.
func Questions(plan study.Plan, scope Scope) []Question {
	var questions []Question
	minSpeedup := speedupGate{plan.Gates.MinSpeedup, scope.Studies}
	switch plan.Kind {
	case study.Sweep:
		questions = []Question{new(SweetSpot), minSpeedup}
	case study.Versus:
		changes := changeQuestion{plan.Gates.FailSlower, scope.Changes}
		questions = []Question{changes, ofNewCode{new(SweetSpot)}, ofNewCode{minSpeedup}}
	case study.Costs:
		questions = []Question{Cost{}}
	}
	for _, c := range plan.Claims {
		questions = append(questions, Claim(c))
	}
	return questions
}

// ofNewCode asks a question of the new side of a comparison. Both sides of a
// setting that it needs are run, so that they keep sharing rounds.
type ofNewCode struct{ Question }

func (q ofNewCode) Needs(rec *study.Record, needs []bool) {
	current := rec.Current()
	wanted := make([]bool, len(current.Points))
	q.Question.Needs(current, wanted)
	for i, p := range current.Points {
		if !wanted[i] {
			continue
		}
		for j := range rec.Points {
			needs[j] = needs[j] || rec.Points[j].Setting.Contains(p.Setting)
		}
	}
}
