package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/cli/backend"
)

func (a *app) overrideCommand() *cobra.Command {
	var t target
	var o events.Override
	cmd := &cobra.Command{
		Use:   "override REVIEW --by NAME --reason TEXT",
		Short: "Overrule a decided review's gate",
		Long: `Overrule a decided review's gate. The decision stands; the override is a new record beside it,
which publishers announce, audits show and "gavel wait" obeys. It is sent as authority.NAME, so on
a service that has users it needs that person's credential.`,
		Example: `  gavel override -p pull-requests 'acme/api#412/3' --by alice --reason "The key is a test fixture"`,
		RunE: a.tellReview(&t, func(ctx context.Context, s backend.Session) error {
			return s.TellAs(ctx, t.pipeline, o.By, t.review, &o)
		}),
	}
	t.register(cmd)
	cmd.Flags().StringVar((*string)(&o.Gate), "gate", "pass", "the new `GATE`: pass or fail")
	registerAuthority(cmd, &o.By, &o.Reason)
	return cmd
}

func registerAuthority(cmd *cobra.Command, by, reason *string) {
	cmd.Flags().StringVar(by, "by", "", "your `NAME`")
	cmd.Flags().StringVar(reason, "reason", "", "why, as `TEXT` for the record")
	_ = cmd.MarkFlagRequired("by")
	_ = cmd.MarkFlagRequired("reason")
}
