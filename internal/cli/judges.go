package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/gavel/gavel/internal/report"
	"github.com/gavel/gavel/internal/scorecard"
)

const judgeColumnsUsage = "read a table that has one row per item, and these judges' votes in the columns `NAMES`"

// historyFlags say where past votes come from: a table, or else the log.
type historyFlags struct {
	connection
	out              output
	labels, pipeline string
	batch, since     string
	columns          []string
	limit            int
}

func (f *historyFlags) register(cmd *cobra.Command, limit int) {
	flags := cmd.Flags()
	flags.StringVar(&f.labels, "labels", "", "`FILE` with the right answers to a vote table, in the columns item,gold")
	flags.StringSliceVar(&f.columns, "judge-columns", nil, judgeColumnsUsage)
	flags.StringVarP(&f.pipeline, "pipeline", "p", "", "from the log, read only the pipeline `NAME`")
	flags.StringVar(&f.batch, "batch", "", "from the log, read only the reviews of the batch `ID`")
	flags.StringVar(&f.since, "since", "", "from the log, read only the reviews decided since `WHEN`, such as 7d or 2026-05-01")
	flags.IntVarP(&f.limit, "limit", "n", limit, "from the log, read the `N` most recent reviews; 0 reads all")
	f.out.register(cmd)
	f.registerEither(cmd)
}

func (a *app) judgesCommand() *cobra.Command {
	var f historyFlags
	var suggest int
	cmd := &cobra.Command{
		Use:   "judges [VOTES.csv]",
		Short: "Score each judge, and the panel against its best judge",
		Long: `Print a scorecard for each pipeline in the log, or for a table with the columns item,judge,vote.
promptfoo's results and Inspect AI's logs are read as such a table.

For each judge: votes, failures and timeouts, response time, agreement with the others, how often
it alone changed the result, and its accuracy where there are labels. For the panel: Krippendorff's
alpha, the judges that err together, and whether it does better than its best judge.

Labels come from "gavel label", or for a table from --labels or its own gold column.`,
		Example: `  gavel judges -p pull-requests
  gavel judges -p evals --since 7d --suggest 50 > labels.csv
  gavel judges votes.csv --labels labels.csv
  gavel judges results.csv --judge-columns gpt-4,claude,llama`,
		RunE: func(cmd *cobra.Command, args []string) error {
			histories, err := a.histories(cmd, &f, args)
			if err != nil {
				return err
			}
			if cmd.Flags().Changed("suggest") {
				return f.printSuggestions(histories, suggest)
			}
			for i, h := range histories {
				if i > 0 && !f.out.json() {
					fmt.Println()
				}
				card := scorecard.Score(h)
				if err := f.out.print(card, card.Document()); err != nil {
					return err
				}
			}
			return nil
		},
	}
	f.register(cmd, scorecard.DefaultLimit)
	cmd.Flags().IntVar(&suggest, "suggest", 0, "print only a table of `N` reviews to label: a random sample, and the most disputed")
	return cmd
}

func (f *historyFlags) printSuggestions(histories []scorecard.History, n int) error {
	if n < 1 {
		return errors.New("--suggest must be 1 or more")
	}
	if len(histories) > 1 {
		return errors.New("--suggest is for one pipeline; name it with --pipeline")
	}
	suggestions := scorecard.Suggest(histories[0], n)
	if f.out.json() {
		return report.WriteJSON(os.Stdout, suggestions)
	}
	return scorecard.WriteSuggestions(os.Stdout, suggestions)
}

// histories returns at least one history, or an error.
func (a *app) histories(cmd *cobra.Command, f *historyFlags, args []string) (all []scorecard.History, err error) {
	switch {
	case len(args) > 1:
		return nil, errors.New("give one vote table; the right answers go after --labels")
	case len(args) == 1 && (f.pipeline != "" || cmd.Flags().Changed("limit")):
		return nil, errors.New("--pipeline and --limit are for the log, and a table is read whole; leave them out")
	case len(args) == 1 && f.batch+f.since != "":
		return nil, errors.New("--batch and --since are for the log, and a table is read whole; leave them out")
	case len(args) == 0 && f.labels != "":
		return nil, errors.New("--labels goes with a vote table; name one, or record labels in the log with `gavel label`")
	case len(args) == 0 && f.columns != nil:
		return nil, errors.New("--judge-columns goes with a vote table; name one")
	case f.limit < 0:
		return nil, errors.New("--limit must be 0, for all, or more")
	case len(args) == 0:
		all, err = a.loggedHistories(cmd.Context(), f)
	}
	// What follows cannot be cancelled and needs no clean-up, so let a signal end the program at once.
	signal.Reset(os.Interrupt, syscall.SIGTERM)
	if len(args) == 0 {
		return all, err
	}
	h, err := scorecard.FromFiles(inputFiles(""), args[0], f.labels, f.columns)
	return []scorecard.History{h}, err
}

func (a *app) loggedHistories(ctx context.Context, f *historyFlags) ([]scorecard.History, error) {
	since, err := scorecard.ParseSince(f.since, time.Now())
	if err != nil {
		return nil, fmt.Errorf("--since: %w", err)
	}
	s, err := a.connect(&f.connection)
	if err != nil {
		return nil, fmt.Errorf("%w\nTo read a vote table and not the log, name its file.", err) //nolint:staticcheck // a second line for the user
	}
	histories, err := s.Histories(ctx, scorecard.Selection{Pipeline: f.pipeline, Batch: f.batch, Since: since, Limit: f.limit})
	if err == nil && len(histories) == 0 {
		err = errors.New("no decided review was found; `gavel list` shows the reviews and their pipelines")
	}
	return histories, err
}
