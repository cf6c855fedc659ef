package study

// A Warning gives a symptom, its likely cause and the remedy.
type Warning struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

// The codes of warnings on which later stages act.
const (
	RunFailed   = "failed" // a failure that belongs to no setting
	AxisGuessed = "axis-guessed"
)
