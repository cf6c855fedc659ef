// Package manifest writes, reads and checks lists of SHA-256 digests.
package manifest

import (
	"encoding/hex"
	"encoding/json"
	"errors"
	"io/fs"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Style is a way of writing a manifest. The zero Style is that of plain sha256sum.
type Style struct {
	Tag    bool // BSD form, as --tag gives
	Binary bool // a star before the name
	Zero   bool // records end in NUL, and names are not escaped
	JSON   bool // JSON Lines
}

// A record is a line of a JSON manifest.
type record struct {
	Path string `json:"path"`
	// PathBase64 holds the exact name if that is not UTF-8, which JSON cannot carry.
	PathBase64 []byte `json:"path_base64,omitempty"`
	SHA256     string `json:"sha256"`
	Size       int64  `json:"size"`
}

var escaper = strings.NewReplacer(`\`, `\\`, "\n", `\n`, "\r", `\r`)

func needsEscape(name string) bool {
	return strings.IndexByte(name, '\\') >= 0 || strings.IndexByte(name, '\n') >= 0 || strings.IndexByte(name, '\r') >= 0
}

// Append appends the record of the file dir+name to b.
func (s Style) Append(b []byte, dir, name string, sum [32]byte, size int64) []byte {
	if s.JSON {
		r := record{Path: dir + name, SHA256: hex.EncodeToString(sum[:]), Size: size}
		if !utf8.ValidString(r.Path) {
			r.PathBase64 = []byte(r.Path)
		}
		line, _ := json.Marshal(r) // strings and numbers always marshal
		return append(append(b, line...), '\n')
	}
	if !s.Zero && (needsEscape(dir) || needsEscape(name)) {
		b, dir, name = append(b, '\\'), escaper.Replace(dir), escaper.Replace(name)
	}
	if s.Tag {
		b = append(append(append(b, "SHA256 ("...), dir...), name...)
		b = hex.AppendEncode(append(b, ") = "...), sum[:])
	} else {
		mark := "  "
		if s.Binary {
			mark = " *"
		}
		b = append(append(append(hex.AppendEncode(b, sum[:]), mark...), dir...), name...)
	}
	if s.Zero {
		return append(b, 0)
	}
	return append(b, '\n')
}

// Problem words a file's error as GNU tools do: "name: No such file or directory".
func Problem(name string, err error) string {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	text := err.Error()
	return Quote(name) + ": " + strings.ToUpper(text[:1]) + text[1:]
}

// Quote returns a name as a shell would need it, so that a message shows it as text.
func Quote(name string) string {
	special := func(r rune) bool { return !printable(r) || strings.ContainsRune(" !\"$&'()*:;<=>?[\\^`|", r) }
	if name != "" && !strings.ContainsFunc(name, special) {
		return name
	}
	var b strings.Builder
	b.WriteByte('\'')
	for len(name) > 0 {
		r, size := utf8.DecodeRuneInString(name)
		switch at := strings.IndexRune("\a\b\t\n\v\f\r", r); {
		case r == '\'':
			b.WriteString(`'\''`)
		case at >= 0:
			b.WriteString(`'$'\` + "abtnvfr"[at:at+1] + `''`)
		case printable(r):
			b.WriteRune(r)
		default:
			for _, c := range []byte(name[:size]) {
				b.WriteString(`'$'\` + string([]byte{'0' + c>>6, '0' + c>>3&7, '0' + c&7}) + `''`)
			}
		}
		name = name[size:]
	}
	quoted := b.String() + "'"
	if strings.HasSuffix(quoted, "'''") {
		return quoted[:len(quoted)-2]
	}
	return quoted
}

func printable(r rune) bool { return r != utf8.RuneError && unicode.IsPrint(r) }
