package study

import (
	"encoding/json"
	"slices"
	"testing"
)

func TestGridComparesCoresThenProcsThenTheRest(t *testing.T) {
	var st Study
	st.SetGrid([]Axis{{"T", []string{"1", "0"}}, {Procs, []string{"1", "2"}}, {Cores, []string{"4"}}})
	var got []string
	for _, p := range st.Points {
		got = append(got, p.Setting.String())
	}
	want := []string{"cores=4 GOMAXPROCS=1 T=1", "cores=4 GOMAXPROCS=1 T=0", "cores=4 GOMAXPROCS=2 T=1", "cores=4 GOMAXPROCS=2 T=0"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSettingKeepsItsOrderInJSON(t *testing.T) {
	const text = `{"z":"1","a":"\"\n"}`
	var s Setting
	if err := json.Unmarshal([]byte(text), &s); err != nil {
		t.Fatal(err)
	}
	if again, _ := json.Marshal(s); string(again) != text {
		t.Errorf("got %s, want %s", again, text)
	}
}

func TestRatiosUseSharedRoundsOnly(t *testing.T) {
	a := &Point{Rounds: []int{1, 2, 4}, Values: []float64{2, 100, 6}}
	b := &Point{Rounds: []int{1, 3, 4}, Values: []float64{1, 100, 2}}
	if got := Time.Ratios(a, b); !slices.Equal(got, []float64{2, 3}) {
		t.Errorf("times: got %v", got)
	}
	if got := (Metric{"rps", Higher}).Ratios(b, a); !slices.Equal(got, []float64{2, 3}) {
		t.Errorf("rates: got %v", got)
	}
}
