package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/gavel/gavel/consumer"
	"github.com/gavel/gavel/internal/cli/backend"
	"github.com/gavel/gavel/internal/config"
	"github.com/gavel/gavel/internal/lib/textfile"
)

func (a *app) pipelineSetCommand() *cobra.Command {
	var f pipelineFlags
	cmd := &cobra.Command{
		Use:   "set NAME FILE",
		Short: "Give a pipeline the settings in a file",
		Long: `Replace a pipeline's settings, for the reviews that open from now on. FILE is YAML or JSON with the
keys of a pipeline in the configuration file, or - for standard input.

To change settings that exist, say which version you started from, so that you overwrite
nobody's change. "gavel pipeline get" prints it as the key "version", which you can leave in the file.`,
		Example: `  echo '{judges: [security, tests], locked: true}' | gavel pipeline set payments -
  gavel pipeline set payments payments.yaml --if-version 3`,
	}
	f.registerVersion(cmd)
	return a.pipelineSubcommand(cmd, &f, 2, func(ctx context.Context, s backend.Session, args []string) error {
		name, text, err := readSettingsFile(args[1])
		if err != nil {
			return err
		}
		settings, version, err := config.ParsePipeline(name, text)
		if err == nil {
			version, err = f.basedOn(cmd, version)
		}
		if err != nil {
			return err
		}
		return f.printChange(s.SetSettings(ctx, args[0], settings, version))
	})
}

func (a *app) pipelineDeleteCommand() *cobra.Command {
	var f pipelineFlags
	cmd := &cobra.Command{
		Use:     "delete NAME",
		Short:   "Remove a pipeline's settings",
		Long:    `Remove a pipeline's settings. Its reviews and its history stay, and any of its senders may then choose a new review's settings.`,
		Example: `  gavel pipeline delete payments --if-version 4`,
	}
	f.registerVersion(cmd)
	return a.pipelineSubcommand(cmd, &f, 1, func(ctx context.Context, s backend.Session, args []string) error {
		version, err := f.basedOn(cmd, consumer.AnyVersion)
		if err != nil {
			return err
		}
		return f.printChange(s.DeleteSettings(ctx, args[0], version))
	})
}

func (f *pipelineFlags) registerVersion(cmd *cobra.Command) {
	cmd.Flags().IntVar(&f.version, "if-version", 0, "change nothing unless version `N` is in force")
	cmd.Flags().BoolVar(&f.force, "force", false, "make the change whichever version is in force")
	cmd.MarkFlagsMutuallyExclusive("if-version", "force")
}

// basedOn returns the version of the settings that a change expects to replace. It is fallback unless --force or --if-version is given.
func (f *pipelineFlags) basedOn(cmd *cobra.Command, fallback int) (int, error) {
	switch {
	case f.version < 0:
		return 0, errors.New("--if-version must be a version that `gavel pipeline get` has printed, or 0 for a pipeline with no settings")
	case f.force:
		return consumer.AnyVersion, nil
	case cmd.Flags().Changed("if-version"):
		return f.version, nil
	}
	return fallback, nil
}

func readSettingsFile(path string) (name, text string, err error) {
	file, name, err := openInput(path)
	if err != nil {
		return "", "", fmt.Errorf("cannot read the settings: %w; name a file, or - for standard input", err)
	}
	body, err := textfile.ReadAtMost(file, 4*consumer.MaxSettingsBytes)
	if err != nil {
		return "", "", fmt.Errorf("cannot read the settings in %s: %w", name, err)
	}
	return name, string(body), nil
}
