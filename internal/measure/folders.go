package measure

import (
	"fmt"
	"os"
	"path/filepath"
)

// A tempFolder holds binaries, data and profiles. It is made on first use, since a plain command needs none.
type tempFolder struct{ dir string }

// path returns the folder's absolute path, so that a run in another folder finds it too.
func (t *tempFolder) path() (string, error) {
	if t.dir == "" {
		dir, err := os.MkdirTemp("", "sweetspot")
		if err != nil {
			return "", fmt.Errorf("cannot make a temporary folder: %w; point TMPDIR at a writable one", err)
		}
		t.dir = dir
	}
	return filepath.Abs(t.dir)
}

func (t *tempFolder) remove() { os.RemoveAll(t.dir) }

// profileFolder returns where the files of untimed runs go.
func (s *session) profileFolder() (string, error) {
	if s.Profiles == "" {
		return s.temp.path()
	}
	return filepath.Abs(s.Profiles)
}

// checkProfiles makes the folder that the user named, so that a bad one is refused before the sweep and not after.
func (s *session) checkProfiles() error {
	if s.Profiles == "" {
		return nil
	}
	os.MkdirAll(s.Profiles, 0o777) // if that fails, so does the probe
	probe, err := os.CreateTemp(s.Profiles, ".probe")
	if err != nil {
		return fmt.Errorf("-profiles %s: cannot write there; choose another folder", s.Profiles)
	}
	probe.Close()
	return os.Remove(probe.Name())
}
