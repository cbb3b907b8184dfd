package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/cli/backend"
	"github.com/gavel/gavel/internal/cli/terminal"
	"github.com/gavel/gavel/internal/report"
	doc "github.com/gavel/gavel/internal/report/document"
)

type watchFlags struct {
	connection
	backend.Watch
	out        output
	amendments bool
	limit      int
}

func (a *app) watchCommand() *cobra.Command {
	var f watchFlags
	cmd := &cobra.Command{
		Use:   "watch",
		Short: "Print decisions as they are made",
		Long: `Print a line for each decision as it is made, until interrupted.
With --format json, each line is the event's data with its "type" added.

A decision never changes, so a script that acts on gates needs --amendments.
Each JSON line then has a "cursor" too, from which --after resumes.`,
		Example: `  gavel watch
  gavel watch -p pull-requests --events decision,refused
  gavel watch --amendments --after 12-7 --format json
  gavel watch --all --format json | jq 'select(.gate == "fail") | .review'`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.watch(cmd.Context(), &f) },
	}
	cmd.Flags().StringVarP(&f.Pipeline, "pipeline", "p", "", "watch only the pipeline `NAME`")
	cmd.Flags().StringSliceVar(&f.Kinds, "events", []string{"decision"}, "the `KINDS` to print: decision, request, closed, override, superseded, dismissal, erasure, batch, refused")
	cmd.Flags().BoolVar(&f.amendments, "amendments", false, "also print overrides, dismissals, erasures and superseded attempts")
	cmd.Flags().StringVar(&f.After, "after", "", "resume the decisions and amendments after `CURSOR`")
	cmd.Flags().BoolVar(&f.All, "all", false, "start with every one that is stored")
	cmd.Flags().IntVarP(&f.limit, "limit", "n", 0, "exit after `N` events")
	cmd.MarkFlagsMutuallyExclusive("all", "after")
	f.out.register(cmd, report.FormatText, report.FormatJSON)
	f.register(cmd)
	return cmd
}

func (a *app) watch(ctx context.Context, f *watchFlags) error {
	if err := events.CheckPipelineFilter(f.Pipeline); err != nil {
		return err
	}
	if f.amendments {
		f.Kinds = append(f.Kinds, backend.Amendments...)
	}
	if len(f.Kinds) == 0 {
		return errors.New("--events is empty; name the kinds to print, or leave the flag out")
	}
	s, err := a.connectNATS(&f.connection)
	if err != nil {
		return err
	}
	printed := 0
	err = f.Run(ctx, s.Client, func(event events.Event, data events.Data, cursor string) error {
		printed++
		if err := f.print(event, data, cursor); err != nil || printed != f.limit {
			return err
		}
		return statusPass
	})
	if errors.Is(err, context.Canceled) {
		return nil
	}
	return err
}

func (f *watchFlags) print(event events.Event, data events.Data, cursor string) error {
	if f.out.json() {
		line := fmt.Appendf(nil, `{"type":%q,`, event.Type)
		if cursor != "" {
			line = fmt.Appendf(line, `"cursor":%q,`, cursor)
		}
		return report.WriteJSON(os.Stdout, json.RawMessage(append(line, event.Data[1:]...)))
	}
	options := f.out.options()
	options.Width = 1 << 16 // one line per event, for grep
	line := doc.Paragraph(doc.Text(event.Time.Local().Format(time.TimeOnly)+" ").In(doc.Muted), terminal.Event(data))
	return report.WriteDocument(os.Stdout, doc.New(nil, line), options)
}
