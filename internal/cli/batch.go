package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/gavel/gavel/consumer"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/cli/backend"
	"github.com/gavel/gavel/internal/cli/terminal"
	"github.com/gavel/gavel/internal/ingest/batch"
	"github.com/gavel/gavel/internal/ingest/importer"
)

// This file has what open, submit, wait and show do when --batch names a whole batch.

// checkBatch refuses the flags that are for one review, and fills in the pipeline.
func (f *sendFlags) checkBatch(cmd *cobra.Command) error {
	if f.change.options.Asked() {
		return errors.New("--diff, --base, --scope, --fail-on and --ignore are for one review; for a batch, use --params")
	}
	forOne := refuseFlags(cmd, "a batch; leave it out", "supersedes", "revision", "revises", "previous", "context", "aims", "latest")
	return cmp.Or(forOne, f.resolveBatch(f.opened.Batch, nil))
}

func (a *app) openBatch(cmd *cobra.Command, f *sendFlags, reviews int) error {
	if err := f.checkBatch(cmd); err != nil {
		return err
	}
	opened, err := f.read(cmd, inputFiles(""))
	if err != nil {
		return err
	}
	return a.tell(cmd.Context(), &f.connection, func(ctx context.Context, s backend.Session) error {
		if err := s.OpenBatch(ctx, f.pipeline, opened.Batch, events.BatchOpened{Settings: opened.Settings, Title: opened.Title, Reviews: reviews}); err != nil {
			return err
		}
		return f.printBatchSent("open", batch.Counts{Accepted: 1})
	})
}

func (a *app) submitBatch(cmd *cobra.Command, f *sendFlags, paths []string, seal bool) error {
	settings := refuseFlags(cmd, "submit --batch; give it to `gavel open --batch`",
		"policy", "title", "judges", "size", "quorum", "require", "close", "params", "rule", "timeout", "ask-judges")
	if err := cmp.Or(settings, f.checkBatch(cmd)); err != nil {
		return err
	}
	s, err := a.connect(&f.connection)
	if err != nil {
		return err
	}
	p := newPrinter(&f.out)
	bar := terminal.NewProgress(os.Stderr)
	upload := batch.Upload{Client: s, Pipeline: f.pipeline, Batch: f.opened.Batch}
	var counts batch.Counts
	for _, path := range paths {
		lines := terminal.CountLines(path, importer.MaxFileBytes)
		upload.Done = func(place importer.Place, counts batch.Counts, refusal error) {
			if refusal != nil {
				bar.Clear()
				p.fail(refusal)
			}
			bar.Show(place.Line, lines, describeCounts(counts))
		}
		counts, err = upload.Send(cmd.Context(), f.files().Rows(path))
		bar.Clear()
		if err != nil {
			return fmt.Errorf("%w\nStopped with %s. The same command goes on from there", err, describeCounts(counts))
		}
	}
	summary := describeCounts(counts)
	// Do not seal the batch if a row was refused. The user may fix the row and resend it, and a sealed batch would not take its review.
	if seal && counts.Refused == 0 {
		ctx, cancel := context.WithTimeout(cmd.Context(), confirmTimeout)
		defer cancel()
		if err := s.Tell(ctx, f.pipeline, f.opened.Batch, &events.BatchSealed{}); err != nil {
			return err
		}
		summary += "; sealed"
	}
	if err := f.printBatchSent(summary, counts); err != nil {
		return err
	}
	return p.finish()
}

func (f *sendFlags) printBatchSent(summary string, counts batch.Counts) error {
	return f.out.printLine(struct {
		Pipeline string `json:"pipeline"`
		Batch    string `json:"batch"`
		batch.Counts
	}{f.pipeline, f.opened.Batch, counts}, f.opened.Batch+": "+summary)
}

func describeCounts(c batch.Counts) string {
	text := fmt.Sprintf("%d accepted, %d sent before, %d refused", c.Accepted, c.Duplicates, c.Refused)
	if c.Unneeded > 0 {
		text += fmt.Sprintf(", %d not needed", c.Unneeded)
	}
	return text
}

func (f *waitFlags) waitBatch(ctx context.Context, s backend.Session) error {
	var earlier *events.Batch
	if f.baseline != "" {
		// A misspelt baseline must be reported now, and not after hours of waiting.
		quick, cancel := context.WithTimeout(ctx, 5*time.Second)
		defer cancel()
		var err error
		earlier, err = s.WaitBatch(quick, f.pipeline, f.baseline)
		if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
			return fmt.Errorf("the baseline %q is not a batch that has ended; `gavel list --batches` shows those that have", f.baseline)
		} else if err != nil {
			return err
		}
	}
	ended, err := s.WaitBatch(ctx, f.pipeline, f.batch)
	if err != nil {
		return err
	}
	// The gate comes from the summary alone. If the decisions cannot be read, only their warnings are lost.
	found, _ := batch.Warnings(ctx, s, ended)
	warnings(found)
	result := batch.Judge(ended, f.minPass)
	if earlier != nil {
		comparison, err := batch.Compare(ctx, s, earlier, ended)
		if err != nil {
			return err
		}
		result.Against(comparison, f.limits)
	}
	return cmp.Or[error](f.out.print(result, terminal.BatchResult(result)), gateStatus(result.Gate))
}

func showBatch(ctx context.Context, s backend.Session, pipeline, id string, out *output) error {
	found, err := s.Batch(ctx, pipeline, id)
	if errors.Is(err, consumer.ErrNoBatch) {
		return fmt.Errorf("%w; check --pipeline, or look for it with `gavel list --batches`", err)
	}
	if err != nil {
		return err
	}
	return out.print(found, terminal.Batch(found, time.Now()))
}
