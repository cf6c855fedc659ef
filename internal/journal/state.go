package journal

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"
)

// stateDir returns where journals go by default.
func stateDir() (string, error) {
	base := os.Getenv("XDG_STATE_HOME")
	var err error
	switch {
	case filepath.IsAbs(base):
	case runtime.GOOS == "windows":
		base, err = os.UserCacheDir()
	case runtime.GOOS == "darwin":
		base, err = os.UserConfigDir()
	default:
		base, err = os.UserHomeDir()
		base = filepath.Join(base, ".local", "state")
	}
	return filepath.Join(base, "sweetspot"), err
}

// saved returns the journals in dir, from the latest written.
func saved(dir string) []string {
	entries, _ := os.ReadDir(dir) // no folder, no journals
	var paths []string
	written := map[string]time.Time{}
	for _, e := range slices.Backward(entries) {
		ours, _ := filepath.Match("????????-??????.*.jsonl", e.Name())
		if info, err := e.Info(); ours && err == nil {
			path := filepath.Join(dir, e.Name())
			paths, written[path] = append(paths, path), info.ModTime()
		}
	}
	slices.SortStableFunc(paths, func(a, b string) int { return written[b].Compare(written[a]) })
	return paths
}

// NewPath returns a name for a new journal in the state directory. None there is ever deleted.
func NewPath(now time.Time) (string, error) {
	dir, err := stateDir()
	if err == nil {
		err = os.MkdirAll(dir, 0o700)
	}
	if err != nil {
		return "", fmt.Errorf("no place for the journal: %w; name a file with -journal, or set XDG_STATE_HOME", err)
	}
	return filepath.Join(dir, fmt.Sprintf("%s-%d.jsonl", now.UTC().Format("20060102-150405.000"), os.Getpid())), nil
}

// Latest returns the latest journal in the state directory that has the given
// identity, or the latest of all if identity is nil.
func Latest(identity *Identity) (string, error) {
	dir, err := stateDir()
	if err != nil {
		return "", err
	}
	for _, path := range saved(dir) {
		if h, err := ReadHeader(path); err == nil && (identity == nil || identity.Matches(h)) {
			return path, nil
		}
	}
	if identity != nil {
		return "", fmt.Errorf("no journal in %s has this command line, with its masked values, and this folder; "+
			"give the same ones as before, name the file with -journal, or leave out -resume", dir)
	}
	return "", fmt.Errorf("there is no journal in %s yet; name a file to read, or run a sweep first", dir)
}

// ReadHeader reads only the first line of a journal.
func ReadHeader(path string) (Header, error) {
	var h Header
	file, err := os.Open(path)
	if err != nil {
		return h, err
	}
	defer file.Close()
	line, _ := bufio.NewReader(file).ReadBytes('\n')
	if !Detect(line) || json.Unmarshal(line, &h) != nil {
		return h, errors.New(path + " is not a journal")
	}
	return h, nil
}
