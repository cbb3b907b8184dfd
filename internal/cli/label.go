package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/events/wording"
	"github.com/gavel/gavel/internal/cli/backend"
	"github.com/gavel/gavel/internal/ingest/batch"
	"github.com/gavel/gavel/internal/ingest/importer"
)

type labelFlags struct {
	target
	batch    string
	disputed bool
}

func (a *app) labelCommand() *cobra.Command {
	var t labelFlags
	cmd := &cobra.Command{
		Use:   "label (REVIEW LABEL | FILE)",
		Short: "Record what the right verdict turned out to be",
		Long: `Record what the right verdict turned out to be. It changes no decision: "gavel judges" and
"gavel calibrate" learn from it. A later label replaces an earlier one.

FILE is a table with the columns item,gold, such as the one that "gavel judges --suggest" prints.
Each item is a review's id. A row with no label is skipped, and a refusal is exit status 2.`,
		Example: `  gavel label -p evals question-17 pass
  gavel label -p evals --batch night-2 labels.csv`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if t.review == "" && len(args) == 1 && (isPath(args[0]) || importer.HasInputExtension(args[0])) {
				return a.labelFile(cmd.Context(), &t, args[0])
			}
			rest, err := t.resolve(args)
			if err != nil {
				return err
			}
			if len(rest) != 1 {
				return errors.New("give one label after the review, such as: gavel label question-17 pass")
			}
			if t.batch != "" {
				t.review = batch.ReviewID(t.batch, batch.Item(t.batch, t.review))
			}
			return a.tell(cmd.Context(), &t.connection, func(ctx context.Context, s backend.Session) error {
				return s.Tell(ctx, t.pipeline, t.review, &events.Label{Label: rest[0], Disputed: t.disputed})
			})
		},
	}
	t.register(cmd)
	cmd.Flags().StringVar(&t.batch, "batch", "", "the ids are those of items in the batch `ID`")
	cmd.Flags().BoolVar(&t.disputed, "disputed", false, "the review was picked because its judges disagreed, so keep it out of the accuracy")
	return cmd
}

func (a *app) labelFile(ctx context.Context, f *labelFlags, name string) error {
	f.resolvePipeline()
	labels, err := inputFiles("").LabelRows(name)
	if err != nil {
		return err
	}
	if len(labels) == 0 {
		return fmt.Errorf("%s has no label; fill in its gold column", name)
	}
	s, err := a.connect(&f.connection)
	if err != nil {
		return err
	}
	p := newPrinter(&output{})
	send := func(ctx context.Context, review string, label events.Label) error {
		label.Disputed = label.Disputed || f.disputed
		return s.Tell(ctx, f.pipeline, review, &label)
	}
	accepted, err := batch.SendLabels(ctx, f.batch, labels, send, p.fail)
	if err != nil {
		return fmt.Errorf("%w\nStopped after %s. It is safe to run the command again", err, wording.Count(accepted, "label"))
	}
	fmt.Printf("%d of %s recorded\n", accepted, wording.Count(len(labels), "label"))
	return p.finish()
}
