package cli

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gavel/gavel/internal/lib/lists"
	"github.com/gavel/gavel/internal/scorecard"
)

func (a *app) calibrateCommand() *cobra.Command {
	const defaultLimit = 10_000
	var f historyFlags
	var goals scorecard.Goals
	var costs []string
	cmd := &cobra.Command{
		Use:   "calibrate [VOTES.csv]",
		Short: "Learn params for the vote and code_review policies from past reviews",
		Long: `Learn how far to trust each judge, from a table with the columns item,judge,vote or from a
pipeline's reviews in the log, and print params for the vote policy.

With labels it learns weights, and gives their cross-validated accuracy beside the majority's and
the best judge's. Decisions under these params state a confidence. Without labels it fits
Dawid-Skene, which helps with independent human raters and can hurt with models that share their
mistakes.

With --stages the params ask a few judges first, and the others only when those leave the result
open. With --max-error the last stage is a person, who is asked below a confidence that is tested
on held-out labels. Both need labels.

For a code_review pipeline it prints each judge's precision as params. That is the share of its
checked findings that were confirmed or fixed, and not refuted or dismissed.

With --format json, standard output is the bare params object.`,
		Example: `  gavel calibrate votes.csv --labels labels.csv --format json > params.json
  gavel decide --policy vote --params params.json new-votes.csv
  gavel calibrate -p evals --stages --max-error 0.05`,
		RunE: func(cmd *cobra.Command, args []string) error {
			var err error
			if goals.Costs, err = readCosts(costs); err != nil {
				return err
			}
			if cmd.Flags().Changed("max-error") && !(goals.MaxError >= 0.0001 && goals.MaxError < 1) {
				return errors.New("--max-error is a share from 0.0001 to below 1; for 5%, give 0.05")
			}
			staged := goals.Stages || goals.MaxError > 0
			if len(costs) > 0 && !staged {
				return errors.New("--cost is for --stages and --max-error; add one, or leave it out")
			}
			histories, err := a.histories(cmd, &f, args)
			if err != nil {
				return err
			}
			if len(histories) > 1 {
				pipelines := lists.Map(histories, func(h scorecard.History) string { return h.Pipeline })
				return fmt.Errorf("params are for one pipeline; choose one with --pipeline: %s", strings.Join(pipelines, ", "))
			}
			if histories[0].IsCodeReview() && staged {
				return errors.New("--stages and --max-error are for votes and panels, and this is a code_review pipeline; leave them out")
			}
			if histories[0].IsCodeReview() {
				return calibratePrecision(&f.out, histories[0])
			}
			c, err := scorecard.Calibrate(cmd.Context(), histories[0], goals)
			if err != nil {
				return err
			}
			if f.out.json() {
				explainCalibration(c)
			}
			return f.out.print(c.Params, c.Document())
		},
	}
	cmd.Flags().BoolVar(&goals.Blind, "unsupervised", false, "fit Dawid-Skene even if there are labels, and use them only to measure it")
	cmd.Flags().BoolVar(&goals.Stages, "stages", false, "learn which judges to ask first, and the confidence at which to stop")
	cmd.Flags().Float64Var(&goals.MaxError, "max-error", 0, "ask a person wherever the judges cannot be shown to be wrong less often than `RATE`, such as 0.05")
	cmd.Flags().StringArrayVar(&costs, "cost", nil, "what one call costs, as `JUDGE=DOLLARS`; may be repeated (default: what its verdicts report)")
	f.register(cmd, defaultLimit)
	return cmd
}

func readCosts(flags []string) (map[string]float64, error) {
	const largest = 1e6
	costs := map[string]float64{}
	for _, flag := range flags {
		at := strings.LastIndex(flag, "=")
		cost, err := strconv.ParseFloat(strings.TrimSpace(flag[at+1:]), 64)
		if at < 1 || err != nil || !(cost >= 0 && cost <= largest) {
			return nil, fmt.Errorf("--cost is %.80q; give a judge and the dollars of one call, such as --cost large=0.02", flag)
		}
		costs[flag[:at]] = cost
	}
	return costs, nil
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

// explainCalibration writes the calibration's summary and warnings to standard error, so that standard output has only the params.
func explainCalibration(c scorecard.Calibration) {
	if c.Card.Partial {
		warn("learned from the %d most recent reviews; --limit 0 reads all", c.Card.Reviews)
	}
	warn("%s", c.Summary())
	if reliability := c.Reliability(); reliability != "" {
		warn("%s", reliability)
	}
	warnings(c.Warnings())
}
