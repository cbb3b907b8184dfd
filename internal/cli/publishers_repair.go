package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gavel/gavel/internal/lib/lists"
	"github.com/gavel/gavel/internal/publish"
	"github.com/gavel/gavel/internal/publish/destinations"
	doc "github.com/gavel/gavel/internal/report/document"
)

// outcome is what a subcommand did to a publisher.
type outcome struct {
	Publisher string `json:"publisher"`
	OK        bool   `json:"ok"`
	Message   string `json:"message"`
}

func (m outcome) print(out *output) error {
	return out.print(m, doc.New(nil, doc.Paragraph(doc.Text(m.Publisher).Bold(), doc.Text(": "+m.Message))))
}

func (p *publishers) did(name, format string, args ...any) error {
	return outcome{name, true, fmt.Sprintf(format, args...)}.print(&p.out)
}

// retry has a publisher retry its parked deliveries. It waits as long as the publisher makes progress, and then reports the result.
func (p *publishers) retry(ctx context.Context, args []string) error {
	name := args[0]
	asked, err := p.Parked(ctx, name, args[1:]...)
	if err != nil {
		return err
	}
	woken := p.Wake(ctx, name)
	switch {
	case woken != nil && !errors.Is(woken, publish.ErrNotFailing):
		return woken
	case len(asked) == 0 && woken == nil:
		return p.did(name, "trying again now; gavel publishers shows how it goes")
	case len(asked) == 0:
		return p.did(name, "nothing is parked")
	}
	if err := p.Retry(ctx, asked); err != nil {
		return err
	}
	left, err := p.Await(ctx, asked)
	if err != nil {
		return err
	}
	if len(left) == 0 {
		return p.did(name, "delivered %d of %[1]d", len(asked))
	}
	warn("%s: delivered %d of %d; `gavel publishers` shows how it is doing", name, len(asked)-len(left), len(asked))
	return cmp.Or[error](p.printParked(left), statusFail)
}

func (p *publishers) discard(ctx context.Context, args []string) error {
	if len(args) == 1 {
		return errors.New("name the reviews to discard; `gavel publishers parked` lists them")
	}
	parked, err := p.Parked(ctx, args[0], args[1:]...)
	if err == nil {
		err = p.Discard(ctx, parked)
	}
	if err != nil {
		return err
	}
	return p.did(args[0], "discarded %d", len(parked))
}

func (p *publishers) skip(ctx context.Context, args []string) error {
	if err := p.Skip(ctx, args[0]); errors.Is(err, publish.ErrNotFailing) {
		return fmt.Errorf("%w, so there is nothing to skip", err)
	} else if err != nil {
		return err
	}
	return p.did(args[0], "will park the delivery that it is stuck on, and go on")
}

func (p *publishers) remove(ctx context.Context, args []string) error {
	status, err := p.Status(ctx, args[0])
	if err != nil {
		return err
	}
	// Refuse to remove a running publisher. It would start again with no saved position, and silently drop its backlog.
	if status.State != publish.StateStopped {
		return fmt.Errorf("%s is running; take it out of the configuration and restart `gavel serve` first", args[0])
	}
	if err := p.Remove(ctx, args[0]); err != nil {
		return err
	}
	return p.did(args[0], "removed, with %d waiting and %d parked", status.Lag, status.Parked)
}

func (a *app) publishersTestCommand() *cobra.Command {
	var file configFile
	var out output
	cmd := &cobra.Command{
		Use:   "test [NAME...]",
		Short: "Send a test message to each publisher's destination",
		Long: `Send a test message to the named publishers, or to all, straight from this process.

Slack gets a message and a webhook a gavel.test.v1 event. A store gets a write
that is undone. The exit status is 1 if any fails.`,
		Example: "  gavel publishers test --config gavel.yaml\n  gavel publishers test team-chat --config gavel.yaml",
		RunE: func(cmd *cobra.Command, names []string) error {
			c, err := a.load(&file, "publishers", "people")
			if err != nil {
				return err
			}
			warnings(destinations.Warnings(c))
			all, err := destinations.Open(c)
			if err != nil {
				return err
			}
			defer func() { _ = publish.CloseAll(all) }()
			return testPublishers(cmd.Context(), all, names, &out)
		},
	}
	file.register(cmd)
	out.register(cmd)
	return cmd
}

func testPublishers(ctx context.Context, all []publish.Publisher, names []string, out *output) error {
	if len(all) == 0 {
		return errors.New("no publisher is configured; name a file that has some with --config")
	}
	known := lists.Map(all, func(p publish.Publisher) string { return p.Name })
	if i := slices.IndexFunc(names, func(name string) bool { return !slices.Contains(known, name) }); i >= 0 {
		return fmt.Errorf("the configuration has no publisher %q; choose from %s", names[i], strings.Join(known, ", "))
	}
	health := statusPass
	for _, p := range all {
		if len(names) > 0 && !slices.Contains(names, p.Name) {
			continue
		}
		attempt, cancel := context.WithTimeout(ctx, publish.AttemptTimeout)
		result := outcome{p.Name, true, "works"}
		if err := p.Destination.Test(attempt); err != nil {
			result.OK = false
			result.Message = "failed: " + err.Error()
			health = statusFail
		}
		cancel()
		if err := result.print(out); err != nil {
			return err
		}
	}
	return health
}
