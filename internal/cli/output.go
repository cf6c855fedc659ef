package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"syscall"

	"github.com/charmbracelet/colorprofile"

	"charm.land/lipgloss/v2"
	"golang.org/x/term"

	"github.com/sweetspot/sweetspot/internal/lab"
	"github.com/sweetspot/sweetspot/internal/report"
	"github.com/sweetspot/sweetspot/internal/report/document"
	"github.com/sweetspot/sweetspot/internal/secret"
)

// decorated reports whether w gets colour, bars and a progress line. It heeds NO_COLOR and TERM.
func decorated(w io.Writer) bool {
	f, isFile := w.(*os.File)
	if !isFile || !term.IsTerminal(int(f.Fd())) {
		return false
	}
	lipgloss.EnableLegacyWindowsANSI(f) // which does nothing elsewhere
	return colorprofile.Env(os.Environ()) >= colorprofile.ANSI
}

func (a *app) printer() *report.Printer {
	return report.NewPrinter(pipeWatcher{a.stdout, a}, decorated(a.stdout))
}

// deliver writes a report everywhere that it was asked for, and sets the exit
// status. If the text has been printed in parts, begun is its printer.
func (a *app) deliver(r *document.Report, o common, begun *report.Printer) error {
	r = secret.Apply(a.masker, r)
	var errs []error
	for _, path := range o.files { // first, so that a closed pipe loses nothing
		errs = append(errs, report.Save(path, r))
	}
	var err error
	switch {
	case begun != nil:
		err = begun.End(r)
	case o.format == report.Text:
		p := a.printer()
		p.Brief = !o.flags.Bool("v") && isWholeLab(r)
		p.Overview = !o.flags.Bool("v") && report.HasManyBenchmarks(r)
		err = p.Report(r)
	default:
		err = report.Write(a.stdout, o.format, r)
	}
	if err != nil && !errors.Is(err, syscall.EPIPE) {
		errs = append(errs, fmt.Errorf("cannot write the report: %w", err))
	}
	switch {
	case r.Failed():
		a.status = failed
	case o.gates.Any() && r.BreaksGate(o.failUndecided):
		a.status = gateBroken
	}
	if o.format == report.CSV || o.format == report.Bench || o.format != report.Text && a.status != answered {
		for _, line := range report.Troubles(r) { // which a script's user would otherwise not see
			a.hint("%s", line)
		}
	}
	return errors.Join(errs...)
}

// isWholeLab reports whether a report is of the lab, and has nothing that its summary would leave out.
func isWholeLab(r *document.Report) bool {
	outside := func(s document.Study) bool { return s.Experiment == "" }
	return lab.Whole(r.Experiments) && len(r.Gates) == 0 && !slices.ContainsFunc(r.Studies, outside)
}
