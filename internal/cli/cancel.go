package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/cli/backend"
)

func (a *app) cancelCommand() *cobra.Command {
	var t target
	var reason string
	cmd := &cobra.Command{
		Use:   "cancel REVIEW",
		Short: "End a review as cancelled",
		Long: `End an open review at once. Its one decision has the outcome "cancelled" and the gate "none".
For a review that is decided and waiting for answers, this stops the follow-ups.`,
		Example: `  gavel cancel -p pull-requests 'acme/api#412' --reason "the branch was deleted"`,
		RunE: a.tellReview(&t, func(ctx context.Context, s backend.Session) error {
			return s.Tell(ctx, t.pipeline, t.review, &events.Cancelled{Reason: reason})
		}),
	}
	t.register(cmd)
	cmd.Flags().StringVar(&reason, "reason", "", "why, as `TEXT` for the decision")
	return cmd
}
