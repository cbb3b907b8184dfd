package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/spf13/cobra"

	"github.com/gavel/gavel/internal/broker/jsapi"
	"github.com/gavel/gavel/internal/cli/terminal"
	"github.com/gavel/gavel/internal/lib/lists"
	"github.com/gavel/gavel/internal/publish"
)

// publishers holds what the subcommands of `gavel publishers` share once they have connected.
type publishers struct {
	*publish.Registry
	out output
}

func (a *app) publishersCommand() *cobra.Command {
	cmd := a.withPublishers((*publishers).status, &cobra.Command{
		Use:   "publishers",
		Short: "Show each publisher's lag and parked deliveries, and retry or discard them",
		Long: `Show each publisher's state, lag and parked deliveries.

The exit status is 1 if any is failing or stopped, or has a parked delivery.`,
		Example: `  gavel publishers
  gavel publishers parked team-chat
  gavel publishers retry team-chat
  gavel publishers test team-chat --config gavel.yaml`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				return chooseSubcommand(cmd, args)
			}
			return nil
		},
	})
	cmd.AddCommand(
		a.withPublishers((*publishers).parked, &cobra.Command{
			Use: "parked [NAME]", Short: "List the deliveries that a destination refused, and why",
			Example: "  gavel publishers parked deploy-bot", Args: cobra.MaximumNArgs(1),
		}),
		a.withPublishers((*publishers).retry, &cobra.Command{
			Use: "retry NAME [REVIEW...]", Short: "Send parked deliveries again, and have a failing publisher try now",
			Example: "  gavel publishers retry deploy-bot\n  gavel publishers retry deploy-bot 'acme/api#412'", Args: namesPublisher(true),
		}),
		a.withPublishers((*publishers).discard, &cobra.Command{
			Use: "discard NAME REVIEW...", Short: "Give up on parked deliveries",
			Example: "  gavel publishers discard deploy-bot 'acme/api#412'", Args: namesPublisher(true),
		}),
		a.withPublishers((*publishers).skip, &cobra.Command{
			Use: "skip NAME", Short: "Park the delivery that a failing publisher is stuck on",
			Example: "  gavel publishers skip deploy-bot", Args: namesPublisher(false),
		}),
		a.withPublishers((*publishers).remove, &cobra.Command{
			Use: "remove NAME", Short: "Forget a stopped publisher's position and its parked deliveries",
			Example: "  gavel publishers remove old-archive", Args: namesPublisher(false),
		}),
		a.publishersTestCommand(),
	)
	return cmd
}

func namesPublisher(andMore bool) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 || len(args) > 1 && !andMore {
			return fmt.Errorf("name one publisher, as in:\n%s", cmd.Example)
		}
		return nil
	}
}

func (a *app) withPublishers(run func(*publishers, context.Context, []string) error, cmd *cobra.Command) *cobra.Command {
	var c connection
	var p publishers
	p.out.register(cmd)
	c.register(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		s, err := a.connectNATS(&c)
		if err != nil {
			return err
		}
		js, err := jsapi.New(s.Conn)
		if err != nil {
			return err
		}
		p.Registry = publish.NewRegistry(js, s.Namespace)
		err = run(&p, cmd.Context(), args)
		switch {
		case errors.Is(err, publish.ErrUnknown):
			return fmt.Errorf("%w; `gavel publishers` lists them", err)
		case errors.Is(err, nats.ErrNoResponders):
			return fmt.Errorf("cannot reach the publishers' state: this credential needs the role worker, or JetStream is off (%w)", err)
		}
		return err
	}
	return cmd
}

func (p *publishers) status(ctx context.Context, _ []string) error {
	statuses, err := p.Statuses(ctx)
	if err != nil {
		return err
	}
	const none = "there are no publishers; list some under `publishers` in the configuration of `gavel serve`"
	health := statusPass
	for _, s := range statuses {
		if s.State != publish.StateOK || s.Parked > 0 {
			health = statusFail
		}
	}
	return cmp.Or[error](printEach(&p.out, statuses, terminal.Publishers(statuses, time.Now()), none), health)
}

func (p *publishers) parked(ctx context.Context, names []string) error {
	if len(names) == 0 {
		statuses, err := p.Statuses(ctx)
		if err != nil {
			return err
		}
		names = lists.Map(statuses, func(s publish.Status) string { return s.Name })
	}
	var all []publish.Parked
	for _, name := range names {
		parked, err := p.Parked(ctx, name)
		if err != nil {
			return err
		}
		all = append(all, parked...)
	}
	return p.printParked(all)
}

func (p *publishers) printParked(list []publish.Parked) error {
	return printEach(&p.out, list, terminal.Parked(list, time.Now()), "nothing is parked")
}
