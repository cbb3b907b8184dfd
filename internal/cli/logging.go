package cli

import (
	"fmt"
	"log/slog"
	"os"

	"github.com/spf13/cobra"
)

// logging holds the log flags of a long-running command. Logs go to standard error.
type logging struct{ level, format string }

func (l *logging) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&l.level, "log-level", "info", "least `LEVEL` to log: debug, info, warn or error")
	cmd.Flags().StringVar(&l.format, "log-format", "", "`FORMAT` of the log: text (the default on a terminal) or json")
}

func (l *logging) logger() (*slog.Logger, error) {
	var level slog.Level
	if level.UnmarshalText([]byte(l.level)) != nil {
		return nil, fmt.Errorf("--log-level is %q; choose debug, info, warn or error", l.level)
	}
	options := &slog.HandlerOptions{Level: level}
	switch {
	case l.format == "text", l.format == "" && isTerminal(os.Stderr):
		return slog.New(slog.NewTextHandler(os.Stderr, options)), nil
	case l.format == "json", l.format == "":
		return slog.New(slog.NewJSONHandler(os.Stderr, options)), nil
	}
	return nil, fmt.Errorf("--log-format is %q; choose text or json", l.format)
}
