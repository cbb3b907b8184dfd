package cli

import (
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/gavel/gavel/internal/cli/terminal"
	"github.com/gavel/gavel/internal/report"
)

func (a *app) showCommand() *cobra.Command {
	var t target
	var out output
	var batch string
	cmd := &cobra.Command{
		Use:   "show REVIEW",
		Short: "Show a review's whole history, and who is still awaited",
		Long: `Show all that is known of a review: its report if it is decided, who is still awaited,
and what became of each of its events. The exit status is 0 whatever the gate.`,
		Example: `  gavel show -p pull-requests 'acme/api#412'
  gavel show -p pull-requests 'acme/api#412' --format json | jq .awaited`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := t.resolveEither(batch, args, &out); err != nil {
				return err
			}
			s, err := a.connect(&t.connection)
			if err != nil {
				return err
			}
			if batch != "" {
				return showBatch(cmd.Context(), s, t.pipeline, batch, &out)
			}
			found, err := s.Status(cmd.Context(), t.pipeline, t.review)
			switch {
			case err != nil:
				return showErased(&out, err)
			case out.general():
				return out.print(found, terminal.Review(found, time.Now()))
			case found.Decision == nil:
				warn("the review is not decided yet, so it has no %s report; wait for it with `gavel wait`", out.format)
				return statusUndecided
			}
			return report.Write(os.Stdout, found.Decision, out.options())
		},
	}
	t.register(cmd)
	cmd.Flags().StringVar(&batch, "batch", "", "show the progress of the batch `ID`, in place of a review")
	out.register(cmd, report.Formats()...)
	return cmd
}
