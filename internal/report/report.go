// Package report writes a worded result in each output format. It lays figures
// out, and computes none. Package wording has the sentences.
//
// Names, commands and captured output are the user's text:
// each format escapes them so that they stay text.
package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/google/renameio/v2/maybe"

	"github.com/sweetspot/sweetspot/internal/report/document"
)

// A Format is a kind of output.
type Format string

const (
	Text     Format = "text"
	JSON     Format = "json"
	Markdown Format = "md"
	HTML     Format = "html"
	CSV      Format = "csv"
	Bench    Format = "bench"
)

// ParseFormat reads the name of a format.
func ParseFormat(name string) (Format, error) {
	f := Format(strings.ToLower(name))
	if alias, ok := map[Format]Format{"txt": Text, "markdown": Markdown, "htm": HTML}[f]; ok {
		f = alias
	}
	if !slices.Contains([]Format{Text, JSON, Markdown, HTML, CSV, Bench}, f) {
		return "", fmt.Errorf("%q is not a format; use text, json, md, html, csv or bench", name)
	}
	return f, nil
}

// Write writes a whole report. Text is plain, and Markdown has no charts.
func Write(w io.Writer, f Format, r *document.Report) error {
	switch f {
	case JSON:
		enc := json.NewEncoder(w)
		enc.SetIndent("", "  ")
		return enc.Encode(r)
	case Markdown:
		return writeMarkdown(w, r, nil)
	case HTML:
		return writeHTML(w, r)
	case CSV:
		return writeCSV(w, r)
	case Bench:
		return writeBench(w, r)
	}
	return NewPrinter(w, false).Report(r)
}

// Troubles returns a line for each failure, warning and gate, for when the format in use hides them from a person.
func Troubles(r *document.Report) []string {
	var lines []string
	for _, s := range slices.Concat(body(r), comparisonSections(r, true)) {
		for _, f := range s.Failures {
			lines = append(lines, strings.TrimSpace(f.Heading()+" "+f.Output))
		}
		for _, w := range s.Warnings {
			lines = append(lines, "warning: "+w.Message)
		}
	}
	for _, g := range r.Gates {
		lines = append(lines, fmt.Sprintf("-%s %s: %s", g.Name, g.Outcome, g.Summary))
	}
	return lines
}

func formatOf(path string) (Format, error) {
	f, err := ParseFormat(strings.TrimPrefix(filepath.Ext(path), "."))
	if err != nil {
		return "", fmt.Errorf("-o %s: the extension must name a format; use .txt, .json, .md, .html, .csv or .bench", path)
	}
	return f, nil
}

// CheckPath reports whether Save could write to path, and leaves any file there as it is.
func CheckPath(path string) error {
	if _, err := formatOf(path); err != nil {
		return err
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("-o %s: that is not a regular file; choose another name", path)
	}
	probe, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path))
	if pathErr, ok := err.(*os.PathError); ok {
		return fmt.Errorf("-o %s: cannot write in %s: %w; create the folder, or choose another",
			path, filepath.Dir(path), pathErr.Err)
	} else if err != nil {
		return err
	}
	probe.Close()
	return os.Remove(probe.Name())
}

// Save writes a report to a file, atomically, in the format of its extension.
// The charts of a Markdown file go beside it.
func Save(path string, r *document.Report) error {
	f, err := formatOf(path)
	if err != nil {
		return err
	}
	var buf bytes.Buffer
	if f == Markdown {
		charts := 0
		err = writeMarkdown(&buf, r, func(svg string) (string, error) {
			charts++
			name := fmt.Sprintf("%s-%d.svg", strings.TrimSuffix(path, filepath.Ext(path)), charts)
			return filepath.Base(name), replace(name, []byte(svg))
		})
	} else {
		err = Write(&buf, f, r)
	}
	if err == nil {
		err = replace(path, buf.Bytes())
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return nil
}

// replace writes a file atomically. Through a link it writes what that points to, and the link stays.
func replace(path string, data []byte) error {
	if linked, err := filepath.EvalSymlinks(path); err == nil {
		path = linked
	}
	return maybe.WriteFile(path, data, 0o666)
}

// Clean makes text safe to show: control characters, and those that reorder
// text, are spelled out. Line breaks become spaces.
func Clean(text string) string {
	var b strings.Builder
	for _, r := range strings.ToValidUTF8(text, "\ufffd") {
		switch {
		case r == '\n' || r == '\t':
			b.WriteByte(' ')
		case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) || r == 0xfffe || r == 0xffff:
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}

// CleanLines is like Clean, but keeps line breaks.
func CleanLines(text string) []string {
	lines := strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
	for i, line := range lines {
		lines[i] = Clean(line)
	}
	return lines
}
