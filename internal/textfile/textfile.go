// Package textfile undoes the encodings in which editors and shells save text.
package textfile

import (
	"bufio"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// bufferSize is how much of the decoded text a caller can peek at.
const bufferSize = 64 << 10

// Decode returns r without a byte-order mark, and converted to UTF-8 if it is
// UTF-16. Any other bytes pass as they are.
func Decode(r io.Reader) *bufio.Reader {
	in := bufio.NewReaderSize(r, bufferSize)
	head, _ := in.Peek(4) // an error comes again with the next read
	decoded := transform.NewReader(in, unicode.BOMOverride(unmarked(head)))
	return bufio.NewReaderSize(decoded, bufferSize)
}

// unmarked returns the decoder for text that has no byte-order mark. It is
// taken for UTF-16 if every other one of its first four bytes is zero.
func unmarked(head []byte) transform.Transformer {
	var zero [4]bool
	for i, b := range head {
		zero[i] = b == 0
	}
	switch {
	case zero == [4]bool{false, true, false, true}:
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewDecoder()
	case zero == [4]bool{true, false, true, false} && len(head) == 4:
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewDecoder()
	}
	return transform.Nop
}
