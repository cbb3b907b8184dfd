package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gavel/gavel/internal/lib/lists"
	"github.com/gavel/gavel/internal/scorecard"
)

func (a *app) calibrateCommand() *cobra.Command {
	const defaultLimit = 10_000
	var f historyFlags
	var blind bool
	cmd := &cobra.Command{
		Use:   "calibrate [VOTES.csv]",
		Short: "Learn params for the vote and code_review policies from past reviews",
		Long: `Learn how far to trust each judge, from a table with the columns item,judge,vote or from a
pipeline's reviews in the log, and print params for the vote policy.

With labels it learns weights, and gives their cross-validated accuracy beside the majority's and
the best judge's. Without them it fits Dawid-Skene, which helps with independent human raters and
can hurt with models that share their mistakes.

For a code_review pipeline it prints each judge's precision as params. That is the share of its
checked findings that were confirmed or fixed, and not refuted or dismissed.

With --format json, standard output is the bare params object.`,
		Example: `  gavel calibrate votes.csv --labels labels.csv --format json > params.json
  gavel decide --policy vote --params params.json new-votes.csv
  gavel calibrate -p evals`,
		RunE: func(cmd *cobra.Command, args []string) error {
			histories, err := a.histories(cmd, &f, args)
			if err != nil {
				return err
			}
			if len(histories) > 1 {
				pipelines := lists.Map(histories, func(h scorecard.History) string { return h.Pipeline })
				return fmt.Errorf("params are for one pipeline; choose one with --pipeline: %s", strings.Join(pipelines, ", "))
			}
			if histories[0].IsCodeReview() {
				return calibratePrecision(&f.out, histories[0])
			}
			c, err := scorecard.Calibrate(cmd.Context(), histories[0], blind)
			if err != nil {
				return err
			}
			if f.out.json() {
				explainCalibration(c)
			}
			return f.out.print(c.Params, c.Document())
		},
	}
	cmd.Flags().BoolVar(&blind, "unsupervised", false, "fit Dawid-Skene even if there are labels, and use them only to measure it")
	f.register(cmd, defaultLimit)
	return cmd
}

func calibratePrecision(out *output, h scorecard.History) error {
	c, err := scorecard.CalibratePrecision(h)
	if err != nil {
		return err
	}
	if out.json() {
		warn("%s", c.Summary())
	}
	return out.print(c.Params, c.Document())
}

// explainCalibration says on standard error what the bare params cannot.
func explainCalibration(c scorecard.Calibration) {
	if c.Card.Partial {
		warn("learned from the %d most recent reviews; --limit 0 reads all", c.Card.Reviews)
	}
	warn("%s", c.Summary())
	for _, warning := range c.Warnings() {
		warn("warning: %s", warning)
	}
}
