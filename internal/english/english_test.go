package english

import (
	"strings"
	"testing"
)

func TestList(t *testing.T) {
	for items, want := range map[string]string{
		"a": "a", "a b c": "a, b and c", "a b c d e f g": "a, b, c, d, e and 2 more",
	} {
		if got := List(strings.Fields(items)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestResembles(t *testing.T) {
	for word, want := range map[string]bool{"wrokers": true, "Workers": true, "worker": true, "works": false} {
		if got := Resembles(word, "workers"); got != want {
			t.Errorf("%s: got %v", word, got)
		}
	}
}
