// Package textfile undoes the encodings in which editors and shells save text.
package textfile

import (
	"bufio"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode returns r without a byte-order mark, and converted to UTF-8 if it is
// UTF-16. Any other bytes pass as they are. The first 64 KiB can be peeked at.
func Decode(r io.Reader) *bufio.Reader {
	const size = 64 << 10
	in := bufio.NewReaderSize(r, size)
	head, _ := in.Peek(4) // an error comes again with the next read
	order := unicode.LittleEndian
	switch h := string(head); {
	case strings.HasPrefix(h, "\xef\xbb\xbf"):
		in.Discard(3)
		return in
	case strings.HasPrefix(h, "\xff\xfe"), strings.HasPrefix(h, "\xfe\xff"):
	case len(h) == 4 && h[0] != 0 && h[1] == 0 && h[2] != 0 && h[3] == 0:
	case len(h) == 4 && h[0] == 0 && h[1] != 0 && h[2] == 0 && h[3] != 0:
		order = unicode.BigEndian
	default:
		return in
	}
	return bufio.NewReaderSize(transform.NewReader(in, unicode.UTF16(order, unicode.UseBOM).NewDecoder()), size)
}
