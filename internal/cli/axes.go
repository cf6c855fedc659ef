package cli

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sweetspot/sweetspot/internal/quantity"
	"github.com/sweetspot/sweetspot/internal/study"
	"github.com/sweetspot/sweetspot/internal/target"
)

// rangeNumber matches an end or the step of a range. With a ? after it, it leaves the x of 1..64x2 to the step.
const rangeNumber = `-?\d+(?:\.\d+)?[A-Za-zµ]*`

var (
	validName = regexp.MustCompile(`^` + target.NamePattern + `$`)
	rangeForm = regexp.MustCompile(`^(` + rangeNumber + `?)\.\.(` + rangeNumber + `?)(?:([+x*])(` + rangeNumber + `))?$`)
	rangeLike = regexp.MustCompile(`^-?\d[^/\\]*\.\.[^/\\]*$|^\.\.-?\d`)
)

// parseAxis reads "name=1,2,8", "name=1..8", "name=0..100+25" or "name=1..64x2".
// Lists and ranges can be mixed. A bare name gives an axis with no values.
func parseAxis(spec string) (study.Axis, error) {
	name, list, hasValues := strings.Cut(spec, "=")
	a := study.Axis{Name: name}
	if !validName.MatchString(name) {
		return a, fmt.Errorf("%q is not a name for an axis; write it like workers=1,2,4", name)
	}
	if !hasValues {
		return a, nil
	}
	for item := range strings.SplitSeq(list, ",") {
		item = strings.TrimSpace(item)
		if item == "" {
			return a, fmt.Errorf("%s has an empty value; list values like %s=1,2,4, or give a range like %[2]s=1..8",
				spec, name)
		}
		values := []string{item}
		if rangeLike.MatchString(item) {
			var err error
			values, err = expandRange(item)
			if err != nil {
				return a, fmt.Errorf("%s: %w", spec, err)
			}
		}
		for _, v := range values {
			if slices.Contains(a.Values, v) {
				return a, fmt.Errorf("%s lists %s twice; give each value once", spec, v)
			}
			a.Values = append(a.Values, v)
		}
	}
	return a, nil
}

func expandRange(item string) ([]string, error) {
	m := rangeForm.FindStringSubmatch(item)
	if m == nil {
		return nil, errors.New("a range needs a number at each end, as in 1..8, 0..100+25 or 1..64x2")
	}
	from, okFrom := quantity.Number(m[1])
	to, okTo := quantity.Number(m[2])
	if !okFrom || !okTo {
		return nil, errors.New("the ends of a range must be numbers, sizes such as 4K, or times such as 10ms")
	}
	if to < from {
		return nil, fmt.Errorf("the range runs backward; write %s..%s", m[2], m[1])
	}
	// Values are written in the unit of the first end, or of the step if that end is a bare zero.
	suffix := strings.TrimLeft(m[1], "-0123456789.")
	if from == 0 && suffix == "" && m[3] == "+" {
		suffix = strings.TrimLeft(m[4], "-0123456789.")
	}
	scale, _ := quantity.Number("1" + suffix)
	step := scale
	if m[3] != "" {
		step, _ = quantity.Number(m[4])
	}
	multiply := m[3] == "x" || m[3] == "*"
	switch {
	case multiply && (from <= 0 || step <= 1):
		return nil, errors.New("a multiplying range must start above 0 and multiply by more than 1, as in 0,1..64x2")
	case step <= 0:
		return nil, errors.New("the step must be above 0, as in 0..100+25")
	}
	var values []string
	for i := 0.0; ; i++ {
		v := from + i*step
		if multiply {
			v = from * math.Pow(step, i)
		}
		if v > to+1e-12*math.Abs(to) {
			return values, nil
		}
		if len(values) == study.MaxSettings {
			return nil, fmt.Errorf("that is over the limit of %d settings; use a step (+16) or doubling (x2)", study.MaxSettings)
		}
		text := strconv.FormatFloat(math.Round(v/scale*1e9)/1e9, 'f', -1, 64) + suffix
		if math.Abs(v-to) <= 1e-12*math.Abs(to) {
			text = m[2]
		}
		values = append(values, text)
	}
}

// checkAxes refuses axes that cannot be swept together on this machine.
func checkAxes(axes, by []study.Axis) error {
	all := slices.Concat(axes, by)
	searched := 0
	for i, a := range all {
		if slices.ContainsFunc(all[:i], func(b study.Axis) bool { return b.Name == a.Name }) {
			return fmt.Errorf("the axis %s is given twice; put all its values in one list", a.Name)
		}
		if len(a.Values) == 0 {
			searched++
			if i >= len(axes) {
				return fmt.Errorf("-by %s needs values, as in -by %s=1K,1M", a.Name, a.Name)
			}
		}
		if err := target.CheckValues(a); err != nil {
			return err
		}
	}
	const coarsest = 6 // values that a search gives an axis: 1, 4, 16… 1024
	if study.CountSettings(axes)*math.Pow(coarsest, float64(searched-1)) > study.MaxSettings && searched > 1 {
		return fmt.Errorf("that is too much to search, with %d axes that have no values; give values to some", searched)
	}
	for _, group := range [][]study.Axis{axes, by} {
		if n := study.CountSettings(group); n > study.MaxSettings {
			return fmt.Errorf("the axes make %.0f combinations, over the limit of %d; use fewer values", n, study.MaxSettings)
		}
	}
	return nil
}
