package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/gavel/gavel/internal/ingest/submit"
)

func (a *app) submitCommand() *cobra.Command {
	f := sendFlags{needsFiles: true}
	var seal bool
	cmd := &cobra.Command{
		Use:   "submit REVIEW PATH...",
		Short: "Send verdicts from files",
		Long: `Send verdicts, and wait to hear that each was accepted. If the files or the flags describe the
review, it is opened first. REVIEW may be left out if the files give it. A file of whole
reviews can be sent again after an interruption. A refusal is exit status 2.

With --batch, each PATH is JSON Lines or a table with one judge's verdict on one item per line,
or an evaluation tool's results, and the item's review is BATCH/ITEM. Run it again after an interruption.

` + formatsHelp,
		Example: `  gavel submit -p design sign-in examples/panel/skeptic.md
  ./lint --sarif | gavel submit -p pull-requests 'acme/api#412/1' --judge style -
  gavel submit -p evals examples/vote/votes.csv
  gavel submit -p evals --batch night-2 gpt.jsonl`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if f.opened.Batch != "" && (len(args) > 0 || seal) {
				return a.submitBatch(cmd, &f, args, seal)
			}
			if err := refuseFlags(cmd, "one review; name a batch with --batch", "seal"); err != nil {
				return err
			}
			if len(args) == 0 {
				return errors.New(`name the review and the files to send, or "-" for standard input; see ` + "`gavel submit --help`")
			}
			return a.send(cmd, &f, args, (*submit.Sender).Submit)
		},
	}
	f.register(cmd)
	cmd.Flags().BoolVar(&seal, "seal", false, "after sending, close the batch to further reviews")
	cmd.Flags().StringVar(&f.judge, "judge", "", "`NAME` of the judge of a verdict that names none, in place of its file's name")
	cmd.Flags().StringSliceVar(&f.columns, "judge-columns", nil, judgeColumnsUsage)
	return cmd
}
