package command

import (
	"regexp"
	"testing"
)

func TestAPatternNeverReadsPartOfANumber(t *testing.T) {
	for _, c := range []struct{ line, pattern, want string }{
		{"got 1,890.0 req/s", `got ([\d.]+)`, "1,890.0"},
		{"got 1,890.0 req/s", `([\d.]+) req/s`, "1,890.0"},
		{"got 1,890.0 req/s", `got .*(\d+) req/s`, "1,890.0"},
		{"got 1.5e+03 req/s", `([\d.]+) req/s`, "1.5e+03"},
		{"took 12.5ms", `took (\d+)`, "12.5"},
		{"rate 1_000_000/s", `(\d+/s)`, "1_000_000/s"},
		{"got 12, then 13.", `got (\d+)`, "12"},
		{"4,890,12", `(\d+)$`, "12"},
		{"4,890", `^\d+,(\d+)`, "890"},
		{"4,890", `^(\d+),`, "4"},
		{"4,890", `(\d+)$`, "refused"},
		{"Rate: 1,5 req/s", `Rate: ([\d.]+)`, "refused"},
	} {
		got, _, err := find(regexp.MustCompile(c.pattern), c.line)
		if err != nil {
			got = "refused"
		}
		if got != c.want {
			t.Errorf("%s in %q: got %q, want %q", c.pattern, c.line, got, c.want)
		}
	}
}
