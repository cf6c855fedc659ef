package manifest

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/sweetspot/sweetspot/internal/testkit/corpus"
)

var abc = sha256.Sum256([]byte("abc"))

func readAll(text string) (lines []Line, err error) {
	for m := NewReader(strings.NewReader(text)); ; {
		l, err := m.Next()
		if err == io.EOF {
			return lines, nil
		} else if err != nil {
			return lines, err
		}
		lines = append(lines, l)
	}
}

// forms are manifests of two files, "a b" and "c", that both hold "abc".
func forms() map[string]string {
	digest := fmt.Sprintf("%x", abc)
	gnu := "$  a b\n$  c\n"
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll("$  a b\r\n$  c\r\n", "$", digest))
	all := map[string]string{
		"GNU": gnu, "binary": "$ *a b\n$ *c", "one space": "$ a b\n$ c\n", "CRLF": "$  a b\r\n$  c\r\n", "a mark": "\ufeff" + gnu,
		"BSD": "SHA256 (a b) = $\nSHA256 (c) = $\n", "OpenSSL": "SHA2-256(a b)= $\nSHA256(c)= $\n", "NUL": "$  a b\x00$  c\x00",
		"NUL, then lines": "$  a b\x00$  c\r\n", "lines, then NUL": "$  a b\n$  c\x00", "padded": gnu + "\x00\x00\x00",
		"upper case": strings.ReplaceAll(gnu, "$", strings.ToUpper(digest)), "comments": "# sums\n\n" + gnu,
		"base64": strings.ReplaceAll(gnu, "$", base64.StdEncoding.EncodeToString(abc[:])),
		"signed": signedStart + "\nHash: SHA256\n\n- $  a b\n$  c\n" + signatureStart + "\n\nabcd\n" + signatureEnd + "\n",
	}
	for name, text := range all {
		all[name] = strings.ReplaceAll(text, "$", digest)
	}
	all["UTF-16"] = wide
	return all
}

func TestEveryFormGivesTheSameEntries(t *testing.T) {
	for name, text := range forms() {
		lines, err := readAll(text)
		if err != nil || len(lines) != 2 || lines[0].Name != "a b" || lines[1].Name != "c" ||
			slices.ContainsFunc(lines, func(l Line) bool { return l.Kind != Entry || l.Sum != abc }) {
			t.Errorf("%s: got %v, %v", name, lines, err)
		}
	}
}

func TestAnEntryThatCannotBeReadIsNeverPassedInSilence(t *testing.T) {
	entry := fmt.Sprintf("%x  b", abc)
	for name, text := range map[string]string{
		"after a comment and a bare CR": entry + "\n#c\r" + entry + "\r", "after an entry and a bare CR": entry + "\r" + entry + "\n",
		"appended to UTF-16": forms()["UTF-16"] + entry + "\n", "cut short": entry[1:] + "\n",
	} {
		if lines, err := readAll(text); err != nil || lines[len(lines)-1].Kind != Suspect {
			t.Errorf("%s: got %v, %v", name, lines, err)
		}
	}
}

func TestOnlyTheSignedPartCounts(t *testing.T) {
	signed, forged := forms()["signed"], fmt.Sprintf("%x  forged\n", abc)
	lines, _ := readAll(forged + signed + forged)
	if len(lines) != 4 || lines[0].Kind != Unsigned || lines[3].Kind != Unsigned {
		t.Errorf("got %v", lines)
	}
	if _, err := readAll(signed[:strings.Index(signed, signatureStart)]); err == nil {
		t.Error("a message without its signature was accepted")
	}
}

func TestPublishedManifests(t *testing.T) {
	for name, want := range map[string]int{
		"bitcoin-27.0.SHA256SUMS": 27, "bwt-0.2.4.SHA256SUMS.asc": 10, "ring-nist.sha256sums.txt": 1,
		"freebsd-coreutils.distinfo": 1, "openbsd-coreutils.distinfo": 1,
	} {
		data, err := os.ReadFile(corpus.Path(t, "sums", name))
		lines, readErr := readAll(string(data))
		if got := len(slices.DeleteFunc(lines, func(l Line) bool { return l.Kind != Entry })); got != want {
			t.Errorf("%s: %d entries (%v, %v), want %d", name, got, err, readErr, want)
		}
	}
}

func FuzzAnyNameSurvivesARoundTrip(f *testing.F) {
	for _, name := range []string{"a", " a ", "*a", "a\nb", "a\r", `a\nb`, "\xff\xfe", "a) = b", "{", "é\u2028\""} {
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, name string) {
		if name == "" || strings.Contains(name, "\x00") || len(name) > 1000 {
			t.Skip("no file has such a name")
		}
		for _, style := range []Style{{}, {Binary: true}, {Tag: true}, {Zero: true}, {JSON: true}} {
			text := style.Append(style.Append(nil, "", name, abc, 3), "", "next", abc, 3)
			if lines, err := readAll(string(text)); len(lines) != 2 || lines[0].Name != name || lines[0].Sum != abc {
				t.Errorf("%+v: %q reads as %v, %v", style, text, lines, err)
			}
		}
	})
}

func FuzzReader(f *testing.F) {
	for _, text := range forms() {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		lines, _ := readAll(text)
		for i, l := range lines {
			if l.Kind == Entry && (l.Name == "" || strings.Contains(l.Name, "\x00")) || i > 0 && l.Number <= lines[i-1].Number {
				t.Errorf("got %+v", l)
			}
		}
	})
}
