package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/gavel/gavel/client"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/cli/backend"
	"github.com/gavel/gavel/internal/cli/terminal"
	"github.com/gavel/gavel/internal/ingest/batch"
	"github.com/gavel/gavel/internal/report"
	doc "github.com/gavel/gavel/internal/report/document"
)

type waitFlags struct {
	target
	out              output
	timeout          duration
	closed, latest   bool
	batch, baseline  string
	minPass, maxDrop float64
	limits           batch.Limits
}

func (a *app) waitCommand() *cobra.Command {
	var f waitFlags
	cmd := &cobra.Command{
		Use:   "wait REVIEW",
		Short: "Wait for a review's decision, print it, and exit with its gate",
		Long: `Wait for a review's decision and print it. The review need not be open yet.

The exit status is 0 if the gate is pass, 1 if it is fail, and 3 if there is no decision
or --timeout ends the wait first. An override's gate counts in place of the decision's. An attempt
that a later one has superseded is exit status 3, whatever was decided, and so is an erased review.

With --batch, wait for the whole batch, and pass if the share of reviews that pass is --min-pass.
--no-regression and --max-drop compare it with --baseline instead; --min-pass then applies only
if it is given. If missing, undecided or unpaired items could hide a fall, the exit status is 3.`,
		Example: `  gavel wait -p pull-requests 'acme/api#412' --timeout 15m --format markdown
  gavel wait -p evals --batch night-2 --min-pass 0.95 --baseline night-1
  gavel wait -p evals --batch night-2 --baseline night-1 --no-regression --max-drop 0.05`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := f.check(cmd, args); err != nil {
				return err
			}
			s, err := a.connect(&f.connection)
			if err != nil {
				return err
			}
			ctx := cmd.Context()
			if f.timeout != 0 {
				var cancel context.CancelFunc
				ctx, cancel = context.WithTimeout(ctx, time.Duration(f.timeout))
				defer cancel()
			}
			err = f.wait(ctx, s)
			if errors.Is(err, context.DeadlineExceeded) && ctx.Err() != nil {
				warn("still waiting after %s; %s", &f.timeout, f.advice())
				return statusUndecided
			}
			return err
		},
	}
	f.register(cmd)
	f.out.register(cmd, report.Formats()...)
	cmd.Flags().Var(&f.timeout, "timeout", "give up after this long, such as 90s or 2d")
	cmd.Flags().BoolVar(&f.closed, "closed", false, "wait for the follow-ups too, and exit with the gate after them")
	cmd.Flags().BoolVar(&f.latest, "latest", false, "follow a superseded review to its last attempt")
	cmd.Flags().StringVar(&f.batch, "batch", "", "wait for the batch `ID`, in place of a review")
	cmd.Flags().Float64Var(&f.minPass, "min-pass", 1, "the `SHARE` of the batch's reviews that must pass, from 0 to 1")
	cmd.Flags().StringVar(&f.baseline, "baseline", "", "say what got better and worse since the batch `ID`")
	cmd.Flags().BoolVar(&f.limits.NoRegression, "no-regression", false, "fail on a significant fall from the baseline, by a paired test")
	cmd.Flags().Float64Var(&f.maxDrop, "max-drop", 0, "fail on a fall from the baseline of this `SHARE` or more, such as 0.05")
	return cmd
}

func (f *waitFlags) check(cmd *cobra.Command, args []string) error {
	if err := f.resolveEither(f.batch, args, &f.out); err != nil {
		return err
	}
	if f.batch == "" {
		return refuseFlags(cmd, "one review; name a batch with --batch", "min-pass", "baseline", "no-regression", "max-drop")
	}
	if !(f.minPass >= 0 && f.minPass <= 1) {
		return fmt.Errorf("--min-pass is %v; give a share from 0 to 1, such as 0.95", f.minPass)
	}
	return cmp.Or(f.checkLimits(cmd), refuseFlags(cmd, "a batch; leave it out", "closed", "latest"))
}

func (f *waitFlags) checkLimits(cmd *cobra.Command) error {
	if cmd.Flags().Changed("max-drop") {
		f.limits.MaxDrop = &f.maxDrop
	}
	if !cmd.Flags().Changed("min-pass") {
		f.minPass = f.limits.DefaultMinPass()
	}
	switch {
	case !(f.maxDrop >= 0 && f.maxDrop < 1):
		return fmt.Errorf("--max-drop is %v; give a share from 0 to under 1, such as 0.05 for five points", f.maxDrop)
	case f.limits.Any() && (f.baseline == "" || f.baseline == f.batch):
		return errors.New("--no-regression and --max-drop compare two batches; name an earlier one with --baseline")
	}
	return nil
}

// advice suggests a command to run after a timeout. A wait cannot tell a slow judge from a misspelt id, but that command can.
func (f *waitFlags) advice() string {
	what := strconv.Quote(f.review)
	if f.batch != "" {
		what = "--batch " + strconv.Quote(f.batch)
	}
	return fmt.Sprintf("`gavel show -p %s %s` says whether it is open, and who is awaited", f.pipeline, what)
}

func (f *waitFlags) wait(ctx context.Context, s backend.Session) error {
	if f.batch != "" {
		return f.waitBatch(ctx, s)
	}
	standing, closed, err := f.standing(ctx, s)
	for followed := map[string]bool{}; err == nil && standing.Superseded != nil; {
		followed[f.review] = true
		if !f.latest || followed[standing.Superseded.By] {
			warn("%v; wait for that one, or add --latest", standing.Superseded)
			return statusUndecided
		}
		f.review = standing.Superseded.By
		standing, closed, err = f.standing(ctx, s)
	}
	if erased, ok := errors.AsType[*events.Erased](err); ok {
		warn("%v", erased)
		return statusUndecided
	}
	if err != nil {
		return err
	}
	gate := standing.Gate()
	if closed != nil && standing.Override == nil {
		gate = closed.Gate
	}
	err = f.print(standing, closed)
	if errors.Is(err, report.ErrUndecided) {
		warn("%v", err)
		err = nil
	}
	return cmp.Or[error](err, gateStatus(gate))
}

func (f *waitFlags) standing(ctx context.Context, s backend.Session) (*client.Standing, *events.Closed, error) {
	if f.closed {
		return s.WaitFollowUps(ctx, f.pipeline, f.review)
	}
	standing, err := s.WaitStanding(ctx, f.pipeline, f.review)
	return standing, nil, err
}

// print writes the result. An override goes above a text or Markdown report. With other formats, it goes to standard error.
func (f *waitFlags) print(standing *client.Standing, closed *events.Closed) error {
	o := standing.Override
	if o != nil && (f.out.json() || !f.out.general()) {
		warn("the gate is overridden to %s by %s: %s", o.Gate, o.By, o.Reason)
	} else if o != nil {
		if err := report.WriteDocument(os.Stdout, doc.New(nil, terminal.Override(o)), f.out.options()); err != nil {
			return err
		}
		fmt.Println()
	}
	if closed != nil {
		return report.WriteClosed(os.Stdout, closed, f.out.options())
	}
	return report.Write(os.Stdout, standing.Decision, f.out.options())
}
