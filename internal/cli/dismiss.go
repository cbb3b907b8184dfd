package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/cli/backend"
	"github.com/gavel/gavel/internal/cli/terminal"
	"github.com/gavel/gavel/internal/report"
)

func (a *app) dismissCommand() *cobra.Command {
	var t target
	var out output
	var d events.Dismissal
	cmd := &cobra.Command{
		Use:   "dismiss REVIEW FINDING --by NAME --reason TEXT",
		Short: "Mark a finding as not a problem",
		Long: `Mark a finding as not a problem. FINDING is its id, which "gavel show" gives, or words from its title.
Later attempts list it apart, also when it is lightly reworded. It changes no decision and no vote.`,
		Example: `  gavel dismiss -p pull-requests 'acme/api#412/3' "hard-coded key" --by alice --reason "A test fixture"`,
		RunE: func(cmd *cobra.Command, args []string) error {
			rest, err := t.resolve(args)
			if err != nil {
				return err
			}
			if len(rest) != 1 || events.Fold(rest[0]) == "" {
				return errors.New("name one finding after the review, by its id or by words from its title in quotes")
			}
			return a.tell(cmd.Context(), &t.connection, func(ctx context.Context, s backend.Session) error {
				latest, err := s.Dismiss(ctx, t.pipeline, t.review, rest[0], &d)
				if err != nil {
					return err
				}
				return out.printLine(struct {
					Pipeline string       `json:"pipeline"`
					Review   string       `json:"review"`
					Finding  events.Point `json:"finding"`
					Undo     bool         `json:"undo"`
				}{t.pipeline, latest, d.Finding, d.Undo}, fmt.Sprintf("%s: %s %s (%s)", latest, terminal.Dismissal(d.Undo), d.Finding.ID, d.Finding.Title))
			})
		},
	}
	t.register(cmd)
	out.register(cmd, report.FormatText, report.FormatJSON)
	registerAuthority(cmd, &d.By, &d.Reason)
	cmd.Flags().BoolVar(&d.Undo, "undo", false, "take a dismissal back")
	return cmd
}
