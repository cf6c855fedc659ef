// Package corpus finds the real inputs that some tests read. They are other
// people's data, so they are kept outside the repository.
package corpus

import (
	"os"
	"path/filepath"
	"testing"
)

// Path returns a file in the folder that SWEETSPOT_TESTDATA names, and skips the test if that is not set.
func Path(t testing.TB, elem ...string) string {
	t.Helper()
	root := os.Getenv("SWEETSPOT_TESTDATA")
	if root == "" {
		t.Skip("SWEETSPOT_TESTDATA is not set")
	}
	return filepath.Join(append([]string{root}, elem...)...)
}
