package textfile

import (
	"io"
	"strings"
	"testing"
)

func TestDecode(t *testing.T) {
	for saved, want := range map[string]string{
		"":                      "",
		"a":                     "a",
		"\xef\xbb\xbfa\xff":     "a\xff", // a file's name need not be UTF-8
		"\xff\xfea\x00\xe9\x00": "aé",
		"\xfe\xff\x00a\x00\xe9": "aé",
		"caf\xe9\x00other\x00":  "caf\xe9\x00other\x00",
	} {
		got, err := io.ReadAll(Decode(strings.NewReader(saved)))
		if err != nil || string(got) != want {
			t.Errorf("%q: got %q, %v; want %q", saved, got, err, want)
		}
	}
}
