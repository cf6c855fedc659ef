package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	urfave "github.com/urfave/cli/v3"

	"github.com/sweetspot/sweetspot/internal/conclude"
	"github.com/sweetspot/sweetspot/internal/ingest"
	"github.com/sweetspot/sweetspot/internal/judge"
	"github.com/sweetspot/sweetspot/internal/report/wording"
	"github.com/sweetspot/sweetspot/internal/target/command"
)

func (a *app) compareCommand() *urfave.Command {
	return &urfave.Command{
		Name: "compare", Usage: "say what changed between two results", UsageText: "sweetspot compare OLD NEW [flags]",
		Description: `OLD and NEW are any files that sweetspot report reads. For Go benchmarks,
sweetspot bench -base is better: it interleaves old and new, so drift cancels.

Examples:
  sweetspot compare old.txt new.txt
  sweetspot compare main.json branch.json -fail-slower 5% -o summary.md`,
		Flags: append(inputFlags(), comparisonFlags()...), Action: a.compare,
	}
}

func (a *app) compare(_ context.Context, c *urfave.Command) error {
	o, err := a.readCommon(c)
	if err != nil {
		return err
	}
	opts, err := o.readOptions()
	paths := append(c.Args().Slice(), a.rest...)
	if len(paths) != 2 || paths[0] == "-" && paths[1] == "-" {
		return usagef("compare needs two files, the old and then the new, as in: sweetspot compare old.txt new.txt")
	}
	if err := cmp.Or(err, o.keep(paths...)); err != nil {
		return err
	}
	opts.Comparing = true
	var files [2]*ingest.File
	for i, path := range paths {
		files[i], err = a.read(path, opts)
		if err != nil {
			return err
		}
	}
	if err := ingest.Align(files[0], files[1]); err != nil {
		return err
	}
	if err := o.applyRule(slices.Concat(files[0].Studies, files[1].Studies)); err != nil {
		return err
	}
	r, err := conclude.Compare(files[0].Latest(), files[1].Latest(), savedForecasts(files[:]), o.gates)
	if disjoint, ok := errors.AsType[judge.NothingShared](err); ok {
		return fmt.Errorf("%w: they hold %s; compare results of the same benchmarks, at the same settings",
			err, wording.LoneParts(disjoint.Parts))
	}
	if err != nil {
		return err
	}
	doc := wording.Report(r)
	doc.Command = "sweetspot " + command.Quote(a.args)
	return a.deliver(doc, o, nil)
}

func savedForecasts(files []*ingest.File) conclude.SavedForecasts {
	saved := conclude.SavedForecasts{}
	for _, f := range files {
		for i, rec := range f.Studies {
			if f.Report != nil && f.Report.Studies[i].Forecast != nil {
				saved[rec] = &f.Report.Studies[i].Forecast.Forecast
			}
		}
	}
	return saved
}
