// Package journal is the append-only record of a sweep: JSON Lines, one
// record for each sample, written as it is taken. Reading a journal never
// runs anything.
package journal

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/sweetspot/sweetspot/internal/study"
)

// Format is the version of the journals that this package writes.
const Format = 1

// A Header is a journal's first line. It holds the command line, but not the environment.
type Header struct {
	Format int `json:"journal"`
	study.Origin

	// Identity is the part of the command line that says what is measured.
	// A journal is resumed only by a command with the same.
	Identity []string `json:"identity"`
}

// A Writer appends to a journal. Each record is one write, so a killed process loses at most the last.
type Writer struct {
	file  *os.File
	index map[string]int // of each study in the journal, by its key
}

// key tells a journal's studies apart.
func key(plan study.Plan) string { return plan.Name + "\x00" + plan.By.Key() }

// Create starts a journal in a file that is new or empty.
func Create(path string, h Header) (*Writer, error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, fmt.Errorf("cannot write the journal: %w; choose another place with -journal", err)
	}
	if info, err := file.Stat(); err == nil && info.Size() > 0 {
		file.Close()
		return nil, fmt.Errorf("%s already exists; add -resume to continue it, or choose another -journal", path)
	}
	h.Format = Format
	w := &Writer{file: file, index: map[string]int{}}
	if err := w.writeLine(json.Marshal(h)); err != nil {
		file.Close()
		return nil, err
	}
	return w, nil
}

// Reopen reads a journal and opens it for appending, without its torn last line if it has one.
func Reopen(path string) (*Writer, *Journal, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, nil, fmt.Errorf("cannot resume: %w; check -journal, or leave out -resume", err)
	}
	j, err := Parse(data)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", path, err)
	}
	if j.Torn {
		data = data[:bytes.LastIndexByte(data, '\n')+1]
		err = os.Truncate(path, int64(len(data)))
	}
	file, openErr := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	err = errors.Join(err, openErr)
	if err == nil && !bytes.HasSuffix(data, []byte("\n")) {
		_, err = file.WriteString("\n")
	}
	if err != nil {
		file.Close()
		return nil, nil, fmt.Errorf("cannot write the journal: %w", err)
	}
	w := &Writer{file: file, index: map[string]int{}}
	for i, st := range j.Studies {
		w.index[key(st.Plan)] = i
	}
	return w, j, nil
}

// Path returns the journal's file name.
func (w *Writer) Path() string { return w.file.Name() }

// Describe records a study's description, its settings, and those known to fail. It comes before the
// study's other lines, and again whenever the description changes.
func (w *Writer) Describe(st *study.Record) error {
	if _, ok := w.index[key(st.Plan)]; !ok {
		w.index[key(st.Plan)] = len(w.index)
	}
	r := line{Begin: describe(st)}
	for i := range st.Points {
		r.Settings = append(r.Settings, st.Points[i].Setting)
	}
	err := w.write(st, r)
	for _, p := range st.Points {
		if p.Failure != nil && err == nil {
			err = w.Sample(st, p.Setting, study.Sample{Failure: p.Failure})
		}
	}
	return err
}

// Sample records one run, whether it succeeded or failed.
func (w *Writer) Sample(st *study.Record, at study.Setting, s study.Sample) error {
	if s.Failure != nil {
		return w.write(st, line{Setting: at, Failure: s.Failure})
	}
	return w.write(st, line{Setting: at, Sample: encodeSample(s, st.Objective)})
}

// Stopped records why sampling ended.
func (w *Writer) Stopped(st *study.Record) error { return w.write(st, line{Stopped: st.Stopped}) }

// Evidence records what the profiles showed.
func (w *Writer) Evidence(st *study.Record) error { return w.write(st, line{Evidence: st.Evidence}) }

func (w *Writer) write(st *study.Record, r line) error {
	r.Study = w.index[key(st.Plan)]
	return w.writeLine(json.Marshal(r))
}

func (w *Writer) writeLine(text []byte, err error) error {
	if err == nil {
		_, err = w.file.Write(append(text, '\n'))
	}
	if err != nil {
		return fmt.Errorf("cannot write the journal: %w", err)
	}
	return nil
}

// Close closes the journal's file.
func (w *Writer) Close() error { return w.file.Close() }
