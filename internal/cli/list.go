package cli

import (
	"context"
	"fmt"
	"math"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/consumer"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/cli/backend"
	"github.com/gavel/gavel/internal/cli/terminal"
	"github.com/gavel/gavel/internal/report"
)

type listFlags struct {
	connection
	out     output
	query   consumer.Query
	limit   int
	batches bool
}

func (a *app) listCommand() *cobra.Command {
	var f listFlags
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List reviews, the most recently changed first",
		Example: `  gavel list --open
  gavel list -p pull-requests --gate fail --limit 0 --format json`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			gates := []events.Gate{"", events.GatePass, events.GateFail, events.GateNone}
			if !slices.Contains(gates, f.query.Gate) {
				return fmt.Errorf("--gate is %q; choose pass, fail or none", f.query.Gate)
			}
			if !slices.Contains(gates, f.query.Standing) {
				return fmt.Errorf("--standing is %q; choose pass, fail or none", f.query.Standing)
			}
			if f.batches {
				if err := refuseFlags(cmd, "--batches; leave it out", "policy", "outcome", "gate", "standing", "degraded", "search", "batch"); err != nil {
					return err
				}
			}
			s, err := a.connect(&f.connection)
			if err != nil {
				return err
			}
			return f.list(cmd.Context(), s)
		},
	}
	flags := cmd.Flags()
	flags.StringVarP(&f.query.Pipeline, "pipeline", "p", "", "list only the pipeline `NAME`")
	flags.BoolVar(&f.query.Unfinished, "open", false, "only those that wait for verdicts or answers")
	flags.StringVar(&f.query.Policy, "policy", "", "only those under the policy `NAME`")
	flags.StringVar(&f.query.Outcome, "outcome", "", "only those with the outcome `WORD`")
	flags.StringVar((*string)(&f.query.Gate), "gate", "", "only those whose decision's `GATE` is pass, fail or none")
	flags.StringVar((*string)(&f.query.Standing), "standing", "", "only those whose `GATE` is now pass, fail or none, after follow-ups and overrides")
	flags.BoolVar(&f.query.Degraded, "degraded", false, "only those decided without every vote")
	flags.StringVar(&f.query.Search, "search", "", "only those whose id or title holds each word of `TEXT`")
	flags.StringVar(&f.query.Batch, "batch", "", "only those in the batch `ID`")
	flags.BoolVar(&f.batches, "batches", false, "list batches in place of reviews")
	flags.IntVarP(&f.limit, "limit", "n", 50, "list at most `N`; 0 lists all")
	f.out.register(cmd)
	f.registerEither(cmd)
	return cmd
}

func (f *listFlags) list(ctx context.Context, s backend.Session) (err error) {
	if f.limit <= 0 {
		f.limit = math.MaxInt
	}
	if f.batches {
		return f.listBatches(ctx, s)
	}
	const largestPage = 5000
	var table []aggregate.Summary
	listed := 0
	for listed < f.limit {
		f.query.Limit = min(f.limit-listed, largestPage)
		page, err := s.List(ctx, f.query)
		if err != nil {
			return err
		}
		f.query.Cursor = page.Next
		listed += len(page.Reviews)
		for _, review := range page.Reviews {
			if !f.out.json() {
				table = append(table, review)
			} else if err := report.WriteJSON(os.Stdout, review); err != nil {
				return err
			}
		}
		if page.Next == 0 {
			break
		}
	}
	if len(table) > 0 {
		err = report.WriteDocument(os.Stdout, terminal.List(table, time.Now()), f.out.options())
	}
	if listed == 0 {
		warn("no review matches")
	} else if f.query.Cursor != 0 {
		warn("there may be more than these %d; --limit 0 lists all", listed)
	}
	return err
}

func (f *listFlags) listBatches(ctx context.Context, s backend.Session) error {
	batches, err := s.ListBatches(ctx, f.query.Pipeline)
	if err != nil {
		return err
	}
	batches = slices.DeleteFunc(batches, func(b *events.Batch) bool { return f.query.Unfinished && b.Trigger != "" })
	batches = batches[:min(len(batches), f.limit)]
	return printEach(&f.out, batches, terminal.Batches(batches, time.Now()), "no batch matches")
}
