package measure

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/sweetspot/sweetspot/internal/journal"
	"github.com/sweetspot/sweetspot/internal/secret"
	"github.com/sweetspot/sweetspot/internal/study"
	"github.com/sweetspot/sweetspot/internal/target"
)

// watchedFiles are the files that a command names. Those that its runs write
// to are outputs. The others are what is measured, and get a fingerprint.
type watchedFiles struct{ list []watchedFile }

type watchedFile struct {
	target.File
	info   fs.FileInfo // nil if it was not there
	digest string      // empty if it has none
}

// watchFiles notes the state of a target's files, before its set-up.
func watchFiles(files func() []target.File) *watchedFiles {
	w := new(watchedFiles)
	if files != nil {
		for _, f := range files() {
			w.list = append(w.list, watchedFile{File: f, info: regularFile(f.Path)})
		}
	}
	return w
}

func regularFile(path string) fs.FileInfo {
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		return info
	}
	return nil
}

func (f *watchedFile) untouched() bool {
	now := regularFile(f.Path)
	return f.info != nil && now != nil && now.Size() == f.info.Size() && now.ModTime().Equal(f.info.ModTime())
}

// fingerprint reads the files, after the set-up. Data that the set-up wrote
// may differ each time, so of what it made, only a program counts.
func (w *watchedFiles) fingerprint() {
	for i := range w.list {
		f := &w.list[i]
		untouched := f.untouched()
		f.info = regularFile(f.Path)
		if f.info != nil && (untouched || f.info.Mode()&0o111 != 0) {
			f.digest = digest(f.Path, f.info.Size())
		}
	}
}

// digest returns "" if the file cannot be read. Of a large one it reads only the ends, to stay quick.
func digest(path string, size int64) string {
	const end = 64 << 20
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	head, tail := io.NewSectionReader(file, 0, min(size, end)), io.NewSectionReader(file, max(end, size-end), end)
	sum := sha256.New()
	if _, err := io.Copy(sum, io.MultiReader(head, tail)); err != nil {
		return ""
	}
	return fmt.Sprintf("%d:%x", size, sum.Sum(nil)[:16])
}

// inputs returns the fingerprints of the files that no run has written to.
func (w *watchedFiles) inputs() []study.Fingerprint {
	var prints []study.Fingerprint
	for _, f := range w.list {
		if f.digest != "" && f.untouched() {
			prints = append(prints, study.Fingerprint{Name: f.Name, Digest: f.digest})
		}
	}
	return prints
}

// changed returns the names of the files that differ from their earlier fingerprints.
func (w *watchedFiles) changed(earlier []study.Fingerprint, masker *secret.Masker) []string {
	var names []string
	for _, f := range w.list {
		i := slices.IndexFunc(earlier, func(e study.Fingerprint) bool { return masker.Text(e.Name) == masker.Text(f.Name) })
		if i >= 0 && f.digest != "" && f.digest != earlier[i].Digest {
			names = append(names, f.Name)
		}
	}
	return names
}

// A fileLog is a study's journal. It saves the fingerprints once a whole round
// has shown which files are outputs, so that they outlive a crash.
type fileLog struct {
	*journal.Writer
	files      *watchedFiles
	firstRound int
	saved      bool
}

func (l *fileLog) Sample(rec *study.Record, at study.Setting, s study.Sample) error {
	l.firstRound = cmp.Or(l.firstRound, s.Round)
	if s.Round > l.firstRound {
		if err := l.saveFingerprints(rec); err != nil {
			return err
		}
	}
	return l.Writer.Sample(rec, at, s)
}

func (l *fileLog) saveFingerprints(rec *study.Record) error {
	if l.saved {
		return nil
	}
	l.saved = true
	inputs := l.files.inputs()
	if len(inputs) == 0 {
		return nil
	}
	rec.Fingerprints = inputs
	return l.Fingerprints(rec)
}
