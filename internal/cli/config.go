package cli

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/gavel/gavel/internal/config"
	"github.com/gavel/gavel/internal/publish/destinations"
	"github.com/gavel/gavel/internal/report"
)

// configFile is the --config flag.
type configFile struct{ path string }

func (f *configFile) register(cmd *cobra.Command) {
	cmd.Flags().StringVarP(&f.path, "config", "c", "", "configuration `FILE` ($GAVEL_CONFIG)")
	_ = cmd.MarkFlagFilename("config", "yaml", "yml", "json")
}

// load reads the file, if one is named. See config.Load for the sections.
func (a *app) load(f *configFile, sections ...string) (*config.Config, error) {
	f.path = cmp.Or(f.path, os.Getenv("GAVEL_CONFIG"))
	c, err := config.Load(f.path, a.engine, sections...)
	if err == nil && (len(sections) == 0 || slices.Contains(sections, "publishers")) {
		err = destinations.Check(c)
	}
	return c, err
}

func (a *app) configCommand() *cobra.Command {
	const example = "  gavel config check gavel.yaml"
	var file configFile
	var out output
	check := &cobra.Command{
		Use:     "check FILE",
		Short:   "Validate a configuration file, and name the line of a mistake",
		Example: example,
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 1 {
				file.path = args[0]
			}
			c, err := a.load(&file)
			if err != nil {
				return err
			}
			if file.path == "" {
				return errors.New("name the file, as in: gavel config check gavel.yaml")
			}
			for _, warning := range destinations.Warnings(c) {
				warn("warning: %s", warning)
			}
			if out.json() {
				return report.WriteJSON(cmd.OutOrStdout(), struct {
					File      string   `json:"file"`
					Valid     bool     `json:"valid"`
					Pipelines []string `json:"pipelines"`
				}{file.path, true, slices.Sorted(maps.Keys(c.Pipelines))})
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), report.Plain(file.path), "is valid.")
			return err
		},
	}
	file.register(check)
	out.register(check, report.FormatText, report.FormatJSON)
	cmd := &cobra.Command{Use: "config", Short: "Check a configuration file", Example: example, RunE: chooseSubcommand}
	cmd.AddCommand(a.accountsCommand(), check)
	return cmd
}
