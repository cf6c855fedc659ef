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

// Decode returns r without a byte-order mark, and converted to UTF-8 if the
// mark says that it is UTF-16. Any other bytes pass as they are.
func Decode(r io.Reader) *bufio.Reader {
	return bufio.NewReaderSize(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), bufferSize)
}
