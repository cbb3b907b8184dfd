package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/gavel/gavel/consumer"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/cli/backend"
	"github.com/gavel/gavel/internal/cli/terminal"
	"github.com/gavel/gavel/internal/lib/lists"
	"github.com/gavel/gavel/internal/report"
	"github.com/gavel/gavel/internal/server/view"
)

// pipelineFlags are what the subcommands of pipeline share.
type pipelineFlags struct {
	connection
	out     output
	version int
	force   bool
}

func (a *app) pipelineCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "pipeline",
		Short: "Change a pipeline's settings while the service runs",
		Long: `Read and change pipelines' settings on a running service. Changing them needs the NATS role admin,
or a token with the access admin. A pipeline that the configuration file names can be changed only there.`,
		Example: `  gavel pipeline get payments > payments.yaml
  gavel pipeline set payments payments.yaml`,
		RunE: chooseSubcommand,
	}
	cmd.AddCommand(a.pipelineSetCommand(), a.pipelineGetCommand(), a.pipelineListCommand(), a.pipelineHistoryCommand(), a.pipelineDeleteCommand())
	return cmd
}

// pipelineSubcommand adds the shared flags and action to cmd. The action checks the arguments, of which the first is a pipeline, and calls run.
func (a *app) pipelineSubcommand(cmd *cobra.Command, f *pipelineFlags, arguments int, run func(context.Context, backend.Session, []string) error) *cobra.Command {
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) != arguments {
			return fmt.Errorf("write it as: gavel pipeline %s", cmd.Use)
		}
		if arguments > 0 {
			if err := events.CheckPipeline(args[0]); err != nil {
				return err
			}
		}
		s, err := a.connect(&f.connection)
		if err != nil {
			return err
		}
		return run(cmd.Context(), s, args)
	}
	f.out.register(cmd, report.FormatText, report.FormatJSON)
	f.registerEither(cmd)
	return cmd
}

func (a *app) pipelineGetCommand() *cobra.Command {
	var f pipelineFlags
	cmd := &cobra.Command{
		Use:     "get NAME",
		Short:   "Print a pipeline's settings, as a file for set",
		Example: `  gavel pipeline get payments > payments.yaml`,
	}
	return a.pipelineSubcommand(cmd, &f, 1, func(ctx context.Context, s backend.Session, args []string) error {
		found, err := s.Settings(ctx, args[0])
		if err != nil {
			return err
		}
		if f.out.json() {
			return report.WriteJSON(os.Stdout, view.PipelineVersionOf(found))
		}
		_, err = fmt.Print(terminal.PipelineFile(found))
		return err
	})
}

func (a *app) pipelineListCommand() *cobra.Command {
	var f pipelineFlags
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List the pipelines that have settings",
		Example: `  gavel pipeline list`,
	}
	return a.pipelineSubcommand(cmd, &f, 0, func(ctx context.Context, s backend.Session, _ []string) error {
		all, err := s.AllSettings(ctx)
		if err != nil {
			return err
		}
		return printEach(&f.out, lists.Map(all, view.PipelineVersionOf), terminal.Pipelines(all), "no pipeline has settings; give one some with `gavel pipeline set`")
	})
}

func (a *app) pipelineHistoryCommand() *cobra.Command {
	var f pipelineFlags
	cmd := &cobra.Command{
		Use:     "history NAME",
		Short:   "List the changes to a pipeline's settings, and who made them",
		Example: `  gavel pipeline history payments`,
	}
	return a.pipelineSubcommand(cmd, &f, 1, func(ctx context.Context, s backend.Session, args []string) error {
		history, err := s.SettingsHistory(ctx, args[0])
		if err != nil {
			return err
		}
		return printEach(&f.out, lists.Map(history, view.PipelineVersionOf), terminal.PipelineHistory(history), "the pipeline has never had settings")
	})
}

// printChange says what is in force after set or delete.
func (f *pipelineFlags) printChange(version consumer.PipelineVersion, err error) error {
	if refusal, ok := errors.AsType[*events.Refusal](err); ok && refusal.Code == consumer.Stale {
		return fmt.Errorf("%w; nothing was changed. Start from what `gavel pipeline get` prints, or add --force", err)
	}
	if err != nil {
		return err
	}
	text := fmt.Sprintf("version %d is in force", version.Version)
	if version.Settings == nil {
		text = "the settings are deleted, so each review now brings its own"
	}
	return f.out.printLine(view.PipelineVersionOf(version), version.Name+": "+text)
}
