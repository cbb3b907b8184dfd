package cli

import (
	"cmp"
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/cli/backend"
	"github.com/gavel/gavel/internal/cli/terminal"
)

func (a *app) eraseCommand() *cobra.Command {
	var t target
	var out output
	var erasure events.Erasure
	cmd := &cobra.Command{
		Use:   "erase REVIEW --by NAME --reason TEXT",
		Short: "Remove a review's content for good",
		Long: `Remove a review's events, decision and notices for good, and have the blob and SQL publishers
delete their copies. A tombstone keeps the id, and who erased it, when and why. The id cannot be
used again. On a service that has users or tokens, only an administrator of the pipeline may erase.

It cannot reach Slack messages, backups or exported bundles.`,
		Example: `  gavel erase -p pull-requests 'acme/api#412' --by alice --reason "A finding quotes a customer's record"`,
		RunE: a.tellReview(&t, func(ctx context.Context, s backend.Session) error {
			erasure.Review = t.review
			erased, err := s.Erase(ctx, t.pipeline, erasure)
			for _, attempt := range erased {
				err = cmp.Or(err, out.print(attempt, terminal.Erased(attempt)))
			}
			return err
		}),
	}
	t.register(cmd)
	registerAuthority(cmd, &erasure.By, &erasure.Reason)
	cmd.Flags().BoolVar(&erasure.AllAttempts, "all-attempts", false, "erase the review's earlier and later attempts too; a review that has any needs this")
	cmd.Flags().BoolVar(&erasure.Expired, "expired", false, "accept a review that retention has removed, so that the publishers delete their copies")
	out.register(cmd)
	return cmd
}

// showErased prints the tombstone in place of a review, if err says that there is one.
func showErased(out *output, err error) error {
	erased, ok := errors.AsType[*events.Erased](err)
	if !ok || !out.general() {
		return err
	}
	return out.print(struct {
		Erased *events.Erased `json:"erased"`
	}{erased}, terminal.Erased(erased))
}
