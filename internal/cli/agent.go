package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/agent"
	"github.com/gavel/gavel/internal/config"
)

// agentsHelp ends the help of the commands that run agents.
const agentsHelp = "Agents are defined in the file that --config or $GAVEL_CONFIG names:\n\n" + agent.Sample

// errNeedsAgents tells the user how to configure an agent. exitStatus prints a sample after it, which a CI job's summary leaves out.
var errNeedsAgents = errors.New("run `gavel init` in a repository, or define agents in a file and name it with --config")

type agentFlags struct {
	connection
	logging
	config   configFile
	pipeline string
}

func (a *app) agentCommand() *cobra.Command {
	var f agentFlags
	cmd := &cobra.Command{
		Use:   "agent [NAME...]",
		Short: "Have agents answer a running service's requests",
		Long: `Have the named agents, or all of them, answer a running service's requests until interrupted.
Judges take up the reviews of pipelines that have "ask_judges: true".

` + agentsHelp,
		Example: `  gavel agent --config gavel.yaml
  gavel agent --config gavel.yaml --pipeline pull-requests product-owner`,
		RunE: func(cmd *cobra.Command, names []string) error { return a.agent(cmd.Context(), &f, names) },
	}
	f.config.register(cmd)
	cmd.Flags().StringVarP(&f.pipeline, "pipeline", "p", "", "work only in the pipeline `NAME`")
	f.connection.register(cmd)
	f.logging.register(cmd)
	return cmd
}

func (a *app) agent(ctx context.Context, f *agentFlags, names []string) error {
	logger, err := f.logger()
	if err != nil {
		return err
	}
	c, err := a.load(&f.config, "storage", "agents")
	if err != nil {
		return err
	}
	roster, err := chooseAgents(c.Agents, names)
	if err := cmp.Or(err, events.CheckPipelineFilter(f.pipeline)); err != nil {
		return err
	}
	s, reader, err := a.connectReader(ctx, &f.connection, c.Storage.Prefix)
	if err != nil {
		return err
	}
	server := agent.Server{
		Runner: agent.Runner{Roster: roster, Client: s.Client, Reader: reader, Watch: agent.Log(logger)},
		Conn:   s.Conn, Namespace: s.Namespace, Pipeline: f.pipeline, Logger: logger,
	}
	return server.Run(ctx)
}

func chooseAgents(all []config.Agent, names []string) (agent.Roster, error) {
	if len(all) == 0 {
		return agent.Roster{}, fmt.Errorf("no agent is configured; %w", errNeedsAgents)
	}
	for _, name := range names {
		if !slices.ContainsFunc(all, func(a config.Agent) bool { return a.Name == name }) {
			return agent.Roster{}, fmt.Errorf("the config file has no agent %q; give the name of one, or none for all", name)
		}
	}
	return agent.NewRoster(slices.DeleteFunc(all, func(a config.Agent) bool { return len(names) > 0 && !slices.Contains(names, a.Name) }))
}
