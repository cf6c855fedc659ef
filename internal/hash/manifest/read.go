package manifest

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/sweetspot/sweetspot/internal/textfile"
)

// A Kind says what a line of a manifest is.
type Kind uint8

const (
	Entry       Kind = iota // a file and its digest
	Malformed               // no entry, comment or blank
	Suspect                 // malformed, yet it seems to hold a digest
	OtherDigest             // an entry by another algorithm
	Unsigned                // text outside the signed part
)

// A Line is a line of a manifest that is not blank or a comment.
type Line struct {
	Kind   Kind
	Number int
	Name   string
	Sum    [32]byte

	Algorithm string // of an OtherDigest
}

const (
	signedStart    = "-----BEGIN PGP SIGNED MESSAGE-----"
	signatureStart = "-----BEGIN PGP SIGNATURE-----"
	signatureEnd   = "-----END PGP SIGNATURE-----"
)

// A part is where a reader is in a clear-signed manifest.
type part int

const (
	unsigned part = iota // in a manifest with no signature
	outside
	armour // the headers before the text
	signed
	signature
)

// A Reader reads a manifest in any of the forms that people have.
type Reader struct {
	Signed bool // it is clear-signed, and only the signed part counts

	scanner *bufio.Scanner
	newline byte
	zero    bool // some records may end in NUL
	exact   bool // the latest did
	part    part
	number  int
}

// NewReader returns a reader of r, which it reads as it goes.
func NewReader(r io.Reader) *Reader {
	in := textfile.Decode(r)
	head, _ := in.Peek(in.Size()) // an error comes again from the scanner
	m := &Reader{scanner: bufio.NewScanner(in)}
	m.zero, m.newline = bytes.IndexByte(head, 0) >= 0, '\n'
	if !m.zero && bytes.IndexByte(head, '\n') < 0 && bytes.IndexByte(head, '\r') >= 0 {
		m.newline = '\r'
	}
	for line := range bytes.SplitSeq(head, []byte{m.newline}) {
		if string(bytes.TrimSpace(line)) == signedStart {
			m.Signed, m.part, m.zero = true, outside, false
		}
	}
	const longestLine = 1 << 20
	m.scanner.Buffer(nil, longestLine)
	m.scanner.Split(m.split)
	return m
}

// split finds the next record. With -z a name may hold line breaks, but its
// record still ends in one NUL before the next digest. Joined files can mix both forms.
func (m *Reader) split(data []byte, atEOF bool) (int, []byte, error) {
	m.exact = false
	if m.zero {
		nul := bytes.IndexByte(data, 0)
		if !atEOF && (nul < 0 || nul == len(data)-1) {
			return 0, nil, nil
		}
		padded := nul > 0 && bytes.HasPrefix(data[nul-1:], []byte("\n\x00\x00"))
		if m.exact = nul >= 0 && !padded && !hasSecondEntry(string(data[:nul])); m.exact {
			return nul + 1, data[:nul], nil
		}
	}
	if i := bytes.IndexByte(data, m.newline); i >= 0 {
		return i + 1, data[:i], nil
	} else if atEOF && len(data) > 0 {
		return len(data), data, nil
	}
	return 0, nil, nil
}

// hasSecondEntry reports whether text has an entry after a line break of any kind.
func hasSecondEntry(text string) bool {
	for i := strings.IndexAny(text, "\r\n"); i >= 0; i = strings.IndexAny(text, "\r\n") {
		text = text[i+1:]
		line, _, _ := strings.Cut(text, "\n")
		if _, _, ok := parse(strings.TrimSuffix(line, "\r")); ok {
			return true
		}
	}
	return false
}

// Next returns the next line, or io.EOF.
func (m *Reader) Next() (Line, error) {
	for m.scanner.Scan() {
		m.number++
		text := strings.TrimPrefix(m.scanner.Text(), "\ufeff") // each of several joined files may have one
		if !m.exact {
			text = strings.TrimSuffix(text, "\r")
		}
		trimmed := strings.TrimSpace(text)
		switch {
		case trimmed == signedStart && m.part == unsigned && !m.exact:
			return Line{}, errors.New("a signed message starts far into the file; keep only that message")
		case trimmed == signedStart && m.part == outside:
			m.part = armour
			continue
		case m.part == armour && (trimmed == "" || strings.HasPrefix(trimmed, "Hash:")):
			if trimmed == "" {
				m.part = signed
			}
			continue
		case m.part == signed && trimmed == signatureStart:
			m.part = signature
			continue
		case m.part == signature && trimmed == signatureEnd:
			m.part = outside
			continue
		case hasSecondEntry(text):
			return Line{Kind: Suspect, Number: m.number}, nil
		case trimmed == "" || trimmed[0] == '#':
			continue
		case m.part == signed:
			text = strings.TrimRight(strings.TrimPrefix(text, "- "), " \t") // a signature covers neither
		}
		l := Line{Number: m.number}
		var ok bool
		switch l.Name, l.Sum, ok = parse(text); {
		case m.part == signature && !ok:
			continue
		case m.part != unsigned && m.part != signed:
			l.Kind = Unsigned
		case ok && !strings.Contains(l.Name, "\x00"):
		case hasHexRun(text), hasHexRun(narrow(text)):
			l.Kind = Suspect
			if name, algorithm := parseOther(text); algorithm != "" {
				l.Kind, l.Name, l.Algorithm = OtherDigest, name, algorithm
			}
		default:
			l.Kind = Malformed
		}
		return l, nil
	}
	if err := m.scanner.Err(); errors.Is(err, bufio.ErrTooLong) {
		return Line{}, errors.New("a line is over 1 MiB long, so this is no list of checksums")
	} else if err != nil {
		return Line{}, err
	}
	if m.part == armour || m.part == signed {
		return Line{}, errors.New("the signed message is cut short before its signature; fetch it again")
	}
	return Line{}, io.EOF
}

// narrow returns the bytes that text was, if it is ASCII that was read as UTF-16.
func narrow(text string) string {
	var b []byte
	for _, r := range text {
		b = append(b, byte(r), byte(r>>8))
	}
	return string(b)
}

func hasHexRun(text string) bool {
	run := 0
	for _, c := range []byte(text) {
		if run++; !('0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'f') {
			run = 0
		} else if run == 16 {
			return true
		}
	}
	return strings.Contains(text, "SHA256 (") // whose digest has been lost
}

// parse reads an entry in the GNU, BSD, OpenSSL, PowerShell or JSON form.
func parse(text string) (name string, sum [32]byte, ok bool) {
	text = strings.TrimLeft(text, " \t")
	if strings.HasPrefix(text, "{") {
		var r record
		if json.Unmarshal([]byte(text), &r) != nil {
			return "", sum, false
		}
		if name = r.Path; r.PathBase64 != nil {
			name = string(r.PathBase64)
		}
		sum, ok = parseSum(r.SHA256)
		return name, sum, ok && name != ""
	}
	text, escaped := strings.CutPrefix(text, `\`)
	name, digest := cut(text)
	if sum, ok = parseSum(digest); ok && escaped {
		name, ok = unescape(name)
	}
	return name, sum, ok && name != ""
}

var sha256Tags = []string{"SHA256", "SHA2-256", "SHA-256", "sha256"}

func cut(text string) (name, digest string) {
	for _, algorithm := range sha256Tags {
		rest, ok := strings.CutPrefix(text, algorithm)
		if rest = strings.TrimLeft(rest, " "); !ok {
			continue
		}
		if end := strings.LastIndexByte(rest, ')'); end > 0 && rest[0] == '(' {
			if digest, ok := strings.CutPrefix(strings.TrimSpace(rest[end+1:]), "="); ok {
				return rest[1:end], strings.TrimSpace(digest)
			}
		} else if digest, name, ok := strings.Cut(rest, " "); ok && len(digest) == 64 { // a row of Get-FileHash
			return strings.Trim(name, " "), digest
		}
	}
	end := strings.IndexAny(text, " \t")
	if end < 0 {
		return "", ""
	}
	name = text[end+1:]
	if len(name) > 1 && (name[0] == ' ' || name[0] == '*') {
		name = name[1:]
	}
	return name, text[:end]
}

func parseSum(text string) (sum [32]byte, ok bool) {
	var raw []byte
	var err error
	if len(text) == hex.EncodedLen(len(sum)) {
		raw, err = hex.AppendDecode(sum[:0], []byte(text))
	} else if len(text) == base64.StdEncoding.EncodedLen(len(sum)) {
		raw, err = base64.StdEncoding.Strict().DecodeString(text)
	}
	copy(sum[:], raw)
	return sum, err == nil && len(raw) == len(sum)
}

func unescape(name string) (string, bool) {
	var b strings.Builder
	for i := 0; i < len(name); i++ {
		c := name[i]
		if c == '\\' {
			if i++; i == len(name) || !strings.Contains(`\nr`, name[i:i+1]) {
				return "", false
			}
			c = "\\\n\r"[strings.IndexByte(`\nr`, name[i])]
		}
		b.WriteByte(c)
	}
	return b.String(), true
}

// algorithms are the usual ones, by the hex digits of their digests. BLAKE2b and SHA-3 share some of those lengths.
var algorithms = map[int]string{32: "MD5", 40: "SHA-1", 56: "SHA-224", 96: "SHA-384", 128: "SHA-512"}

// parseOther reads an entry by another algorithm, in the GNU or BSD form. It returns no algorithm if the line is none.
func parseOther(text string) (name, algorithm string) {
	text = strings.TrimPrefix(strings.TrimSpace(text), `\`)
	name, digest := cut(text)
	if _, err := hex.DecodeString(digest); err == nil && name != "" {
		return name, algorithms[len(digest)]
	}
	tag, rest, _ := strings.Cut(text, "(")
	tag = strings.TrimSpace(tag)
	end := strings.LastIndexByte(rest, ')')
	if end < 0 || slices.Contains(sha256Tags, tag) || strings.Contains(tag, " ") {
		return "", ""
	}
	if bits, isSHA := strings.CutPrefix(tag, "SHA"); isSHA && !strings.Contains(bits, "-") {
		tag = "SHA-" + bits
	}
	return rest[:end], tag
}
