package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/gavel/gavel/internal/ingest/importer"
	"github.com/gavel/gavel/internal/ingest/submit"
)

func (a *app) openCommand() *cobra.Command {
	var f sendFlags
	var reviews int
	cmd := &cobra.Command{
		Use:   "open REVIEW [PATH...]",
		Short: "Open a review, or a batch of them",
		Long: `Open a review, and wait to hear that it was accepted. Flags outrank the files, and the files outrank
the pipeline's settings. Verdicts in the files are left for "gavel submit". REVIEW may be left
out if the files give it. A refusal is exit status 2.

With --batch and no REVIEW, open a batch: its reviews share these settings and one deadline.

` + formatsHelp,
		Example: `  gavel open -p pull-requests 'acme/api#412/1' --judges security,tests,style --timeout 30m
  gavel open -p pull-requests 'acme/api#412/2' --judges security,tests,style --supersedes 'acme/api#412/1' --revision 9f2c
  gavel open -p evals --batch night-2 --policy vote --judges gpt,claude,llama --timeout 12h --reviews 50000
  gavel open -p clean-ups examples/triage/manifest.json`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if f.opened.Batch != "" && f.review == "" && len(args) == 0 {
				return a.openBatch(cmd, &f, reviews)
			}
			if err := refuseFlags(cmd, "one review; open a batch with --batch and no review", "reviews"); err != nil {
				return err
			}
			return a.send(cmd, &f, args, func(s *submit.Sender, ctx context.Context, review *importer.Review) *submit.Report {
				r := s.Open(ctx, review)
				if r.Err == nil && len(review.Messages) > 0 {
					r.Warning = review.Place.String() + ": the verdicts are not sent; `gavel submit` sends them"
				}
				return r
			})
		},
	}
	f.register(cmd)
	cmd.Flags().IntVar(&reviews, "reviews", 0, "the batch ends once `N` reviews are decided")
	return cmd
}
