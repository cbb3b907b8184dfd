package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/broker/embedded"
	"github.com/gavel/gavel/internal/cli/backend"
	"github.com/gavel/gavel/internal/cli/mcpserver"
	"github.com/gavel/gavel/internal/workflow/inprocess"
	"github.com/gavel/gavel/skills"
)

type mcpFlags struct {
	target
	mcpserver.Options
	config configFile
	data   string
	skill  bool
}

func (a *app) mcpCommand() *cobra.Command {
	var f mcpFlags
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Serve a coding agent over the Model Context Protocol",
		Long: `Let a coding agent open reviews, run the judges on gavel's prompts, and have gavel decide.
The agent starts this command, and speaks to it on standard input and output.

With --nats or $NATS_URL, the reviews are that service's. Otherwise they last
until the agent exits, unless --data keeps them.`,
		Example: "  claude mcp add gavel -- gavel mcp\n  gavel mcp --nats nats://127.0.0.1:4222 --pipeline design",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return a.serveMCP(cmd.Context(), &f) },
	}
	flags := cmd.Flags()
	flags.StringVarP(&f.pipeline, "pipeline", "p", "", "the pipeline's `NAME` ($GAVEL_PIPELINE, or else \""+defaultPipeline+"\")")
	flags.StringVar(&f.data, "data", "", "with no service, keep the log in `DIR`, which one process can use at a time")
	flags.StringVar(&f.By, "by", "mcp", "the `NAME` on answers, overrides and dismissals")
	flags.BoolVar(&f.Overrides, "allow-overrides", false, "let the agent overrule a gate")
	flags.BoolVar(&f.Dismissals, "allow-dismissals", false, "let the agent dismiss a finding")
	flags.BoolVar(&f.skill, "print-skill", false, "print the SKILL.md that teaches an agent the workflows, and exit")
	f.config.register(cmd)
	f.connection.register(cmd)
	return cmd
}

func (a *app) serveMCP(ctx context.Context, f *mcpFlags) error {
	if f.skill {
		_, err := fmt.Print(skills.Gavel)
		return err
	}
	c, err := a.load(&f.config, "pipelines", "people")
	if err != nil {
		return err
	}
	f.readEnvironment()
	o := f.Options
	o.Engine = a.engine
	o.People = c.People
	o.Version = version()
	o.Pipeline = cmp.Or(f.pipeline, os.Getenv("GAVEL_PIPELINE"))
	if err := events.CheckName("--by", o.By); err != nil {
		return err
	}
	if isTerminal(os.Stdin) {
		warn("this command waits for an MCP client on standard input; `gavel mcp --help` shows how to add it to an agent")
	}
	if f.url == "" {
		o.Pipeline, _, err = f.config.pipeline(c, o.Pipeline)
	} else if f.data != "" {
		err = errors.New("--data is for use with no service; leave it out, or unset the flag or variable that names the service")
	}
	o.Pipeline = cmp.Or(o.Pipeline, defaultPipeline)
	if err := cmp.Or(err, events.CheckPipeline(o.Pipeline)); err != nil {
		return err
	}
	if f.url != "" {
		o.Service, _, err = a.connectReader(ctx, &f.connection, "")
		if err != nil {
			return err
		}
		return o.Serve(ctx)
	}
	service, err := inprocess.Start(ctx, inprocess.Options{Options: embedded.Options{Dir: f.data}, Engine: a.engine, Pipelines: c.Rules()})
	if err != nil {
		return err
	}
	o.Service, err = backend.NewNATS(service.Conn, "", a.engine)
	if err == nil {
		err = o.Serve(ctx)
	}
	return errors.Join(err, service.Close())
}
