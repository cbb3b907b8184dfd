package cli

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/gavel/gavel/internal/report"
)

// release is set by the linker for a release archive. `go install` records the version itself.
var release string

type versions struct {
	Version  string `json:"version"`
	Go       string `json:"go"`
	Platform string `json:"platform"`
}

func version() string {
	const module = "github.com/gavel/gavel"
	built := ""
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range append(info.Deps, &info.Main) {
			if m.Path == module {
				built = m.Version
			}
		}
	}
	return cmp.Or(release, built, "(devel)")
}

func versionCommand() *cobra.Command {
	var out output
	cmd := &cobra.Command{
		Use:     "version",
		Short:   "Print the version",
		Example: "  gavel version --format json",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			v := versions{version(), runtime.Version(), runtime.GOOS + "/" + runtime.GOARCH}
			return out.printLine(v, fmt.Sprintf("gavel %s %s %s", v.Version, v.Go, v.Platform))
		},
	}
	out.register(cmd, report.FormatText, report.FormatJSON)
	return cmd
}

// addVersionFlag adds --version. Cobra's own flag would need text/template for this wording. That package stops
// the linker from dropping unused methods, which adds megabytes to the program.
func addVersionFlag(root *cobra.Command) {
	asked := root.Flags().Bool("version", false, "print the version")
	// The root has no action of its own, so cobra answers it with the help.
	help := root.HelpFunc()
	root.SetHelpFunc(func(cmd *cobra.Command, args []string) {
		if *asked && !cmd.Flags().Changed("help") {
			_, _ = fmt.Fprintln(cmd.OutOrStdout(), "gavel", version())
			return
		}
		help(cmd, args)
	})
}
