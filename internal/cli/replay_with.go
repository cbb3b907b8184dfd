package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/gavel/gavel/internal/audit"
	"github.com/gavel/gavel/internal/ingest/importer"
	"github.com/gavel/gavel/internal/report"
)

// change reads the file that --with names. It returns nil if the flag is not given.
func (f *replayFlags) change() (*audit.Change, error) {
	if f.with == "" {
		return nil, nil
	}
	if f.with == importer.Stdin && f.from == importer.Stdin {
		return nil, errors.New("--from and --with cannot both read standard input; put one in a file")
	}
	text, err := importer.Options{Stdin: os.Stdin}.Text(f.with)
	if err != nil {
		return nil, err
	}
	change, err := audit.ReadChange([]byte(text))
	if err != nil {
		return nil, fmt.Errorf("--with %s: %w", f.with, err)
	}
	return change, nil
}

func (f *replayFlags) whatIf(ctx context.Context, source audit.Source, change *audit.Change, progress *audit.Progress) error {
	var shifts []audit.Shift
	var writeErr error
	forecast, err := audit.WhatIf(ctx, source, f.options.Engine, f.options.Selection, change, func(s audit.Shift) {
		if f.out.json() {
			progress.Around(func() { writeErr = cmp.Or(writeErr, report.WriteJSON(os.Stdout, s)) })
		} else if len(shifts) < maxShown {
			shifts = append(shifts, s)
		}
	})
	progress.Stop()
	switch {
	case cmp.Or(err, writeErr) != nil:
		return cmp.Or(err, writeErr)
	case forecast.Reviews == 0 && forecast.Skipped > 0:
		return fmt.Errorf("the settings of --with fit no review. %s", forecast.WhySkipped)
	case forecast.Reviews == 0:
		return nothingToReplay("")
	}
	if err := f.out.print(forecast, forecast.Document(shifts)); err != nil || forecast.Different == 0 {
		return err
	}
	return statusFail
}
