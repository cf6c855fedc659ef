package manifest

import (
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// This file knows the temporary file in which a manifest is written. kill -9 or a power cut leaves it behind.

const temporaryPrefix = ".hasher-"

// TemporaryName returns a new name for a manifest that is not yet complete.
func TemporaryName() string { return fmt.Sprintf("%s%016x", temporaryPrefix, rand.Uint64()) }

// MayBeTemporary is a quick test of a file's name, which IsUnfinished needs to hold.
func MayBeTemporary(name string) bool {
	number, found := strings.CutPrefix(name, temporaryPrefix)
	if !found {
		return false
	}
	_, err := strconv.ParseUint(number, 16, 64)
	return err == nil
}

// IsUnfinished reports whether a file has a temporary name, and holds only entries, of which the last may be cut short.
func IsUnfinished(path string) bool {
	if !MayBeTemporary(filepath.Base(path)) {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	for m, entries := NewReader(file), 0; ; entries++ {
		line, err := m.Next()
		if err == nil && line.Kind != Entry && entries > 0 {
			_, err = m.Next()
			return err == io.EOF
		}
		if err != nil || line.Kind != Entry {
			return err == io.EOF
		}
	}
}

// SkippedUnfinished is the message for such a file.
func SkippedUnfinished(path string) string {
	return "skipped " + Quote(path) + ", an unfinished manifest; unless hasher is still writing it, delete it"
}
