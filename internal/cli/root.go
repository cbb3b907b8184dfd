// Package cli is the gavel program: flags and wiring, with a file for each command.
package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/internal/report"
)

// app is what every command shares.
type app struct {
	engine *aggregate.Engine
}

// Run runs the command in os.Args and returns its exit status.
func Run(engine *aggregate.Engine) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// A second signal ends a command that is slow to stop.
	context.AfterFunc(ctx, stop)
	report.UsePolicies(engine)
	root := (&app{engine}).root()
	root.SetContext(ctx)
	err := execute(root)
	if ctx.Err() != nil && errors.Is(err, context.Canceled) {
		err = errors.New("interrupted")
	}
	return int(exitStatus(err))
}

func (a *app) root() *cobra.Command {
	cobra.EnableCommandSorting = false // each group is in the order in which a user meets it
	root := &cobra.Command{
		Use:   "gavel",
		Short: "Turn many judges' verdicts into one decision",
		Long: `gavel turns many judges' verdicts into one decision that can be replayed.

Exit status: 0 pass, 1 fail, 2 bad usage, bad input or no connection, 3 no decision.`,
		Example: `  gavel demo
  gavel decide examples/panel
  gavel serve`,
		SilenceUsage: true, SilenceErrors: true,
	}
	addVersionFlag(root)
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title})
		for _, cmd := range commands {
			cmd.GroupID = title
			root.AddCommand(cmd)
		}
	}
	group("Review your change:",
		initCommand(),
		a.reviewCommand(),
		a.allowCommand(),
		a.mcpCommand(),
	)
	group("With no service:",
		a.demoCommand(),
		a.decideCommand(),
		commentCommand(),
		a.runCommand(),
		a.triageCommand(),
	)
	group("The service:",
		a.serveCommand(),
		a.configCommand(),
		a.pipelineCommand(),
		a.publishersCommand(),
	)
	group("Send events:",
		a.openCommand(),
		a.submitCommand(),
		a.cancelCommand(),
		a.labelCommand(),
		a.overrideCommand(),
		a.dismissCommand(),
	)
	group("Answer requests:",
		a.inboxCommand(),
		a.agentCommand(),
	)
	group("Read reviews:",
		a.waitCommand(),
		a.watchCommand(),
		a.showCommand(),
		a.listCommand(),
	)
	group("Know your judges:",
		a.judgesCommand(),
		a.calibrateCommand(),
	)
	group("Audit:",
		a.replayCommand(),
		a.exportCommand(),
		a.eraseCommand(),
		keygenCommand(),
	)
	root.AddCommand(versionCommand())
	a.listPolicies(root)
	addCompletion(root)
	return root
}

// addCompletion adds cobra's own command, with an example.
func addCompletion(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	for _, cmd := range root.Commands() {
		if cmd.Name() != "completion" {
			continue
		}
		cmd.Short = "Print a shell's completion script"
		cmd.Example = "  source <(gavel completion bash)"
		cmd.Args = cobra.ArbitraryArgs
		cmd.RunE = chooseSubcommand
		for _, shell := range cmd.Commands() {
			shell.Example = "  gavel completion " + shell.Name()
		}
	}
}
