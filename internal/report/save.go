package report

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2/maybe"

	"github.com/sweetspot/sweetspot/internal/report/chart"
	"github.com/sweetspot/sweetspot/internal/report/document"
)

func formatOf(path string) (Format, error) {
	f, err := ParseFormat(strings.TrimPrefix(filepath.Ext(path), "."))
	if err != nil {
		return "", fmt.Errorf("-o %s: the extension must name a format; use .txt, .json, .md, .html, .csv or .bench", path)
	}
	return f, nil
}

// CheckPath reports whether Save could write to path, and leaves any file there as it is.
func CheckPath(path string) error {
	f, err := formatOf(path)
	if err != nil {
		return err
	}
	const mostCharts = 1000 // a name beyond these is skipped if it is taken
	for n := 1; n <= mostCharts && f == Markdown; n++ {
		if name := chartPath(path, n); isTaken(name) {
			return fmt.Errorf("-o %s: its charts would replace %s, which is no chart of sweetspot's; "+
				"choose another name", path, name)
		}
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
			for isTaken(chartPath(path, charts)) {
				charts++
			}
			name := chartPath(path, charts)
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

// chartPath returns the file of a Markdown report's nth chart.
func chartPath(report string, n int) string {
	return fmt.Sprintf("%s-%d.svg", strings.TrimSuffix(report, filepath.Ext(report)), n)
}

// isTaken reports whether something other than an earlier chart has the given name.
func isTaken(path string) bool {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return err == nil
	}
	svg, _ := os.ReadFile(path) // what cannot be read is no chart
	return !bytes.HasPrefix(svg, []byte(chart.Opening))
}
