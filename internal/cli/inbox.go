package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/user"

	"github.com/spf13/cobra"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/agent/inbox"
	"github.com/gavel/gavel/internal/report"
)

// personFlags are the flags of the commands with which a person answers requests.
type personFlags struct {
	by      string
	answers []string
}

func (f *personFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.by, "by", "", "the `NAME` to answer under (default: your login)")
	cmd.Flags().StringArrayVar(&f.answers, "answer", nil, "answer without being asked, as `ITEM=CHOICE` or 'ITEM=CHOICE: reason'; may be repeated")
}

func (f *personFlags) name() string {
	login := ""
	if me, err := user.Current(); err == nil {
		login = me.Username
	}
	return cmp.Or(f.by, os.Getenv("USER"), login, string(events.RoleUser))
}

// promptTerminal returns the terminal on which to ask the user, or nil if standard input or standard error is not a terminal.
func promptTerminal() *inbox.Terminal {
	if !isTerminal(os.Stdin) || !isTerminal(os.Stderr) {
		return nil
	}
	look := report.OptionsFor(os.Stderr, report.FormatText)
	return &inbox.Terminal{In: os.Stdin, Out: os.Stderr, Width: look.Width, Color: look.Color, Live: true}
}

type inboxFlags struct {
	connection
	personFlags
	config configFile
	out    output
	filter inbox.Filter
	roles  names
	list   bool
}

func (a *app) inboxCommand() *cobra.Command {
	var f inboxFlags
	cmd := &cobra.Command{
		Use:   "inbox",
		Short: "Answer the requests that wait for a person",
		Long: `In a terminal, go through the waiting requests and answer them an item at a time. Elsewhere, or with
--list or --format, print them. If the config file lists people, only they may answer.`,
		Example: `  gavel inbox
  gavel inbox --role owner --format json
  gavel inbox -p cleanup -r dry-review-7 --answer S007=apply --answer 'S009=skip: too risky'`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			f.list = f.list || cmd.Flags().Changed("format") || !isTerminal(os.Stdout)
			return a.inbox(cmd.Context(), &f)
		},
	}
	flags := cmd.Flags()
	flags.StringVarP(&f.filter.Pipeline, "pipeline", "p", "", "only the requests of the pipeline `NAME`")
	flags.StringVarP(&f.filter.Review, "review", "r", "", "only those of the review `ID`")
	flags.Var(&f.roles, "role", "the roles to answer for (default: user,owner,verifier)")
	flags.BoolVar(&f.list, "list", false, "print the requests, and ask nothing")
	f.personFlags.register(cmd)
	f.config.register(cmd)
	f.out.register(cmd)
	f.connection.register(cmd)
	cmd.MarkFlagsMutuallyExclusive("list", "answer")
	return cmd
}

func (a *app) inbox(ctx context.Context, f *inboxFlags) error {
	for _, name := range f.roles {
		role := events.Role(events.Fold(name))
		f.filter.Roles = append(f.filter.Roles, role)
		if !role.Valid() || role == events.RoleJudge {
			return fmt.Errorf("--role is %q; choose from user, owner, verifier, implementer and synthesizer", name)
		}
	}
	if f.filter.Roles == nil {
		f.filter.Roles = inbox.HumanRoles()
	}
	c, err := a.load(&f.config, "storage", "people")
	if err != nil {
		return err
	}
	s, reader, err := a.connectReader(ctx, &f.connection, c.Storage.Prefix)
	if err != nil {
		return err
	}
	in := inbox.Inbox{Client: s.Client, Reader: reader, People: c.People}
	switch t := promptTerminal(); {
	case len(f.answers) > 0:
		return f.give(ctx, in)
	case f.list || t == nil:
		return f.print(ctx, in)
	default:
		return f.converse(ctx, in, t)
	}
}

func (f *inboxFlags) give(ctx context.Context, in inbox.Inbox) error {
	choices, err := inbox.ReadAnswers(f.answers)
	if err != nil {
		return err
	}
	w, results, err := in.Give(ctx, f.filter, f.name(), choices)
	if err != nil {
		return err
	}
	warn("answered for the %s in the review %s", w.Role, w.Review)
	for _, result := range results {
		warn("%s", result.Text)
	}
	return nil
}

func (f *inboxFlags) print(ctx context.Context, in inbox.Inbox) error {
	waiting, err := in.Pending(ctx, f.filter)
	if err != nil {
		return err
	}
	return printEach(&f.out, waiting, inbox.Document(waiting), "no request is waiting")
}

func (f *inboxFlags) converse(ctx context.Context, in inbox.Inbox, t *inbox.Terminal) error {
	answered, err := in.Converse(ctx, f.filter, f.name(), t, func(late error) { warn("too late: %v", late) })
	if err != nil && !errors.Is(err, inbox.ErrQuit) {
		return err
	}
	waiting, err := in.Pending(ctx, f.filter)
	left := 0
	for _, w := range waiting {
		left += len(w.Items)
	}
	if answered+left == 0 {
		warn("no request is waiting")
	} else {
		warn("%d answered, %d waiting", answered, left)
	}
	return err
}
