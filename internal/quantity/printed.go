package quantity

import (
	"strings"
	"time"
)

// Printed reads a figure from a program's output: 1,234.5, 12.5k, 600ms, 1m30s
// or 2GB/s. A time or a size is converted to the wanted unit if that is of its
// kind, and otherwise to seconds or bytes.
func Printed(text, wanted string) (float64, bool) {
	wanted, _, _ = strings.Cut(wanted, "/")
	secondsWanted, wantsTime := Seconds(wanted)
	if !wantsTime {
		secondsWanted = 1
	}
	if d, err := time.ParseDuration(text); err == nil {
		return d.Seconds() / secondsWanted, true
	}
	w, isNumber := Cut(text)
	v, readable := w.Value('.')
	if !isNumber || !readable {
		return 0, false
	}
	unit, _, _ := strings.Cut(w.Unit, "/")
	if unit == "" {
		return v, true
	}
	if scale, ok := Multiple(unit); ok {
		return v * scale, true
	}
	if seconds, ok := Seconds(unit); ok {
		return v * (seconds / secondsWanted), true
	}
	bytes, isSize := Size(unit)
	if bytesWanted, ok := Size(wanted); ok {
		bytes /= bytesWanted
	}
	return v * bytes, isSize
}
