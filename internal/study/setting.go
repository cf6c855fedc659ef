package study

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strings"
)

// A Choice is one axis at one value.
type Choice struct{ Axis, Value string }

// A Setting is one value for each axis. In JSON it is an object in axis order.
type Setting []Choice

// Get returns the value of the named axis, or "" if s has no such axis.
func (s Setting) Get(axis string) string {
	for _, c := range s {
		if c.Axis == axis {
			return c.Value
		}
	}
	return ""
}

// With returns a copy of s with the named axis set to value.
func (s Setting) With(axis, value string) Setting {
	s = slices.Clone(s)
	for i := range s {
		if s[i].Axis == axis {
			s[i].Value = value
			return s
		}
	}
	return append(s, Choice{axis, value})
}

// Without returns a copy of s that lacks the named axis.
func (s Setting) Without(axis string) Setting {
	return slices.DeleteFunc(slices.Clone(s), func(c Choice) bool { return c.Axis == axis })
}

// Contains reports whether s makes every choice that part makes.
func (s Setting) Contains(part Setting) bool {
	for _, c := range part {
		if !slices.Contains(s, c) {
			return false
		}
	}
	return true
}

// Equal reports whether s and t make the same choices, in any order.
func (s Setting) Equal(t Setting) bool { return len(s) == len(t) && s.Contains(t) }

// Key returns a string that is the same for exactly the settings that are Equal.
func (s Setting) Key() string {
	parts := make([]string, len(s))
	for i, c := range s {
		parts[i] = c.Axis + "\x00" + c.Value
	}
	slices.Sort(parts)
	return strings.Join(parts, "\x00")
}

// String formats s as people read it: "GOMAXPROCS=2 workers=8".
func (s Setting) String() string {
	parts := make([]string, len(s))
	for i, c := range s {
		parts[i] = c.Axis + "=" + c.Value
		if c.Axis == Names {
			parts[i] = c.Value
		}
	}
	return strings.Join(parts, " ")
}

func (s Setting) MarshalJSON() ([]byte, error) {
	b := []byte{'{'}
	for i, c := range s {
		if i > 0 {
			b = append(b, ',')
		}
		axis, _ := json.Marshal(c.Axis) // strings always marshal
		value, _ := json.Marshal(c.Value)
		b = append(append(append(b, axis...), ':'), value...)
	}
	return append(b, '}'), nil
}

func (s *Setting) UnmarshalJSON(data []byte) error {
	dec := json.NewDecoder(bytes.NewReader(data))
	open, err := dec.Token()
	if err != nil || open == nil {
		return err
	}
	if open != json.Delim('{') {
		return errors.New("a setting must be an object")
	}
	*s = Setting{}
	for dec.More() {
		key, err := dec.Token()
		if err != nil {
			return err
		}
		c := Choice{Axis: key.(string)}
		if err := dec.Decode(&c.Value); err != nil {
			return err
		}
		*s = append(*s, c)
	}
	return nil
}

// Title names a study together with its workload.
func Title(name string, by Setting) string {
	if len(by) == 0 {
		return name
	}
	return name + " (" + by.String() + ")"
}

// FileName turns a title or a setting into a name that is safe on any file system.
func FileName(text string) string {
	const longest = 80
	words := strings.FieldsFunc(text, func(r rune) bool {
		return !('a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9')
	})
	name := strings.Join(words, "-")
	return name[:min(len(name), longest)]
}
