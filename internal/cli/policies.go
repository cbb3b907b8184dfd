package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
)

// policyUsage starts the help of a --policy flag that chooses how a review is decided.
const policyUsage = "decide by the policy `NAME`"

// listPolicies adds this program's policies to the help and the completion of each command that takes one.
func (a *app) listPolicies(root *cobra.Command) {
	names := a.engine.Names()
	list := "\n\nPolicies:\n"
	for _, name := range names {
		policy, _ := a.engine.Describe(name)
		list += strings.TrimRight(fmt.Sprintf("\n  %-12s %s", name, policy.Summary), " ")
	}
	for _, cmd := range root.Commands() {
		if flag := cmd.Flags().Lookup("policy"); flag != nil && flag.Usage == policyUsage {
			flag.Usage += ": " + strings.Join(names, ", ")
			cmd.Long += list
			_ = cmd.RegisterFlagCompletionFunc("policy", cobra.FixedCompletions(names, cobra.ShellCompDirectiveNoFileComp))
		}
	}
}
