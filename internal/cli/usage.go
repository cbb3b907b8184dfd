package cli

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/spf13/cobra"
)

// Cobra's errors have no types, so these patterns recognise them by their text.
var (
	clashingFlags = regexp.MustCompile(`none of the others can be; \[(.+)\] were all set$`)
	missingFlags  = regexp.MustCompile(`^required flag\(s\) (.+) not set$`)
	strayArgument = regexp.MustCompile(`^unknown command (".*") for "gavel .+"$`)
	notANumber    = regexp.MustCompile(`^invalid argument (".*") for "(?:-., )?(--.+)" flag: strconv\.Parse(Int|Uint|Float)`)
	argumentCount = regexp.MustCompile(`^accepts .*arg\(s\), received (\d+)$`)
)

// execute runs the command line. An error from before the command began is a mistake in its usage.
func execute(root *cobra.Command) error {
	began := false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		// Cobra would make these two checks only after this hook.
		err := cmp.Or(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
		began = err == nil
		return err
	}
	cmd, err := root.ExecuteC()
	if err == nil || began || strings.Contains(err.Error(), "--help`") {
		return err
	}
	return explainUsage(cmd, strings.TrimSpace(err.Error()))
}

func explainUsage(cmd *cobra.Command, problem string) error {
	flags := func(list string) string {
		return "--" + strings.Join(strings.Fields(strings.NewReplacer(`"`, "", ",", "").Replace(list)), " and --")
	}
	if m := clashingFlags.FindStringSubmatch(problem); m != nil {
		problem = flags(m[1]) + " do not go together, so give only one"
	} else if m := missingFlags.FindStringSubmatch(problem); m != nil {
		problem = "give " + flags(m[1])
	} else if m := strayArgument.FindStringSubmatch(problem); m != nil {
		problem = m[1] + " is an argument, and this command takes only flags"
	} else if m := notANumber.FindStringSubmatch(problem); m != nil && m[3] == "Float" {
		problem = m[2] + " takes a number such as 0.95, and not " + m[1]
	} else if m != nil {
		problem = m[2] + " takes a whole number, and not " + m[1]
	} else if m := argumentCount.FindStringSubmatch(problem); m != nil {
		problem = fmt.Sprintf("the form is `%s`, and the number of arguments was %s", strings.TrimSuffix(cmd.UseLine(), " [flags]"), m[1])
	} else if problem, guesses, found := strings.Cut(problem, "\n\nDid you mean this?"); found {
		return errors.New(problem + "; did you mean " + strings.Join(strings.Fields(guesses), " or ") + "?")
	}
	return fmt.Errorf("%s; see `%s --help`", problem, cmd.CommandPath())
}

// chooseSubcommand is the action of a command that only groups others. Without it, cobra would exit with 0 on a misspelt subcommand.
func chooseSubcommand(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return cmd.Help()
	}
	return fmt.Errorf("unknown command %q; see `%s --help`", args[0], cmd.CommandPath())
}

// refuseFlags fails if one of the flags is given, since ignoring it would mislead.
func refuseFlags(cmd *cobra.Command, what string, names ...string) error {
	for _, name := range names {
		if cmd.Flags().Changed(name) {
			return fmt.Errorf("--%s does not apply to %s", name, what)
		}
	}
	return nil
}
