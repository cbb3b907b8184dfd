package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/gavel/gavel/internal/lib/lists"
	"github.com/gavel/gavel/internal/publish/destinations"
	"github.com/gavel/gavel/internal/report"
	"github.com/gavel/gavel/internal/server"
)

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
			warnings(destinations.Warnings(c))
			return out.printLine(struct {
				File      string   `json:"file"`
				Valid     bool     `json:"valid"`
				Pipelines []string `json:"pipelines"`
			}{file.path, true, lists.SortedKeys(c.Pipelines)}, file.path+" is valid.")
		},
	}
	file.register(check)
	out.register(check, report.FormatText, report.FormatJSON)
	cmd := &cobra.Command{Use: "config", Short: "Check a configuration file", Example: example, RunE: chooseSubcommand}
	cmd.AddCommand(a.accountsCommand(), check)
	return cmd
}

func (a *app) accountsCommand() *cobra.Command {
	var file configFile
	cmd := &cobra.Command{
		Use:   "accounts FILE",
		Short: "Print the NATS accounts for a configuration's users",
		Long: `Print the accounts that give each user under nats.users its roles, for your own NATS
servers to include. No secret is printed: a user without an nkey gets the password in
the server's environment variable GAVEL_PASSWORD_<NAME>.

Print them again when you change the users.`,
		Example: "  gavel config accounts gavel.yaml > accounts.conf",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 1 {
				file.path = args[0]
			}
			c, err := a.load(&file, "storage", "nats")
			if err != nil {
				return err
			}
			if len(c.NATS.Users) == 0 {
				return errors.New("there are no users; name a file that lists them under nats.users")
			}
			_, err = fmt.Fprint(cmd.OutOrStdout(), server.Accounts(c).Config())
			return err
		},
	}
	file.register(cmd)
	return cmd
}
