package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gavel/gavel/events"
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
Later attempts list it apart, also when it is lightly reworded. No decision changes, and no vote.`,
		Example: `  gavel dismiss -p pull-requests 'acme/api#412/3' "hard-coded key" --by alice --reason "A test fixture"`,
		RunE: func(cmd *cobra.Command, args []string) error {
			rest, err := t.resolve(args)
			if err != nil {
				return err
			}
			if len(rest) != 1 || events.Fold(rest[0]) == "" {
				return errors.New("name one finding after the review, by its id or by words from its title in quotes")
			}
			return a.tell(cmd.Context(), &t.connection, func(ctx context.Context, s *session) error {
				return s.dismiss(ctx, &t, rest[0], d, &out)
			})
		},
	}
	t.register(cmd)
	out.register(cmd, report.FormatText, report.FormatJSON)
	registerAuthority(cmd, &d.By, &d.Reason)
	cmd.Flags().BoolVar(&d.Undo, "undo", false, "take a dismissal back")
	return cmd
}

// dismiss finds the finding in the attempt that the person read, and tells the latest attempt.
func (s *session) dismiss(ctx context.Context, t *target, name string, d events.Dismissal, out *output) error {
	latest, err := s.Latest(ctx, t.pipeline, t.review)
	if err != nil {
		return err
	}
	var among []events.Point
	if d.Undo {
		among, err = s.dismissed(ctx, t.pipeline, latest)
	} else {
		among, err = s.decidedFindings(ctx, t.pipeline, t.review)
	}
	if err != nil {
		return err
	}
	if d.Finding, err = pickFinding(among, name); err != nil {
		return err
	}
	if err := s.Dismiss(ctx, t.pipeline, latest, d); err != nil {
		return err
	}
	if out.json() {
		return report.WriteJSON(os.Stdout, struct {
			Pipeline string       `json:"pipeline"`
			Review   string       `json:"review"`
			Finding  events.Point `json:"finding"`
			Undo     bool         `json:"undo"`
		}{t.pipeline, latest, d.Finding, d.Undo})
	}
	_, err = fmt.Println(report.Plain(fmt.Sprintf("%s: %s %s (%s)", latest, terminal.Dismissal(d.Undo), d.Finding.ID, d.Finding.Title)))
	return err
}

// decidedFindings reads the decision, which a credential for one pipeline may do.
func (s *session) decidedFindings(ctx context.Context, pipeline, review string) ([]events.Point, error) {
	ctx, cancel := context.WithTimeout(ctx, confirmTimeout/6)
	defer cancel()
	standing, err := s.WaitStanding(ctx, pipeline, review)
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf("the review %q has no decision, and so no findings yet; check its id and --pipeline, or name the attempt before it", review)
	}
	if err != nil {
		return nil, err
	}
	return standing.Decision.Findings, nil
}

func (s *session) dismissed(ctx context.Context, pipeline, review string) (points []events.Point, err error) {
	reader, err := s.reader(ctx)
	if err != nil {
		return nil, err
	}
	status, err := showReview(ctx, reader, pipeline, review)
	if err != nil {
		return nil, err
	}
	for _, d := range status.Dismissed {
		points = append(points, d.Finding)
	}
	return points, nil
}

func pickFinding(among []events.Point, name string) (events.Point, error) {
	name = events.Fold(name)
	if i := slices.IndexFunc(among, func(p events.Point) bool { return p.ID == name }); i >= 0 {
		return among[i], nil
	}
	matches := slices.DeleteFunc(slices.Clone(among), func(p events.Point) bool { return !strings.Contains(events.Fold(p.Title), name) })
	switch len(matches) {
	case 0:
		return events.Point{}, fmt.Errorf("no finding has the id or the words %q; `gavel show` lists them", name)
	case 1:
		return matches[0], nil
	}
	var list strings.Builder
	for _, p := range matches[:min(len(matches), 10)] {
		fmt.Fprintf(&list, "\n%s %.100s", p.ID, report.Plain(p.Title))
	}
	return events.Point{}, fmt.Errorf("%d findings have the words %q; give one's id:%s", len(matches), name, list.String())
}
