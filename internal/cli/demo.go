package cli

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/audit"
	"github.com/gavel/gavel/internal/cli/demo"
	"github.com/gavel/gavel/internal/cli/terminal"
	"github.com/gavel/gavel/internal/report"
	doc "github.com/gavel/gavel/internal/report/document"
	"github.com/gavel/gavel/internal/workflow/inprocess"
)

type demoFlags struct {
	out   output
	brief bool
	serve bool
	http  string
}

func (a *app) demoCommand() *cobra.Command {
	var f demoFlags
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Run the real service on a throw-away store, with example pipelines",
		Long: `Run the real service on a throw-away store. Six pipelines publish at once, under five
policies, and one judge never answers. It prints each pipeline's report, then replays the log.`,
		Example: "  gavel demo\n  gavel demo --brief\n  gavel demo --serve",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if f.serve {
				return a.serveDemo(cmd.Context(), f.http)
			}
			service, err := inprocess.Start(cmd.Context(), inprocess.Options{Engine: a.engine})
			if err != nil {
				return err
			}
			return errors.Join(f.run(cmd.Context(), service), service.Close())
		},
	}
	cmd.Flags().BoolVar(&f.brief, "brief", false, "print a line for each decision, and no reports")
	cmd.Flags().BoolVar(&f.serve, "serve", false, "keep running, with example traffic, and serve the console")
	cmd.Flags().StringVar(&f.http, "http", "127.0.0.1:8080", "`HOST:PORT` of the console, with --serve")
	f.out.register(cmd)
	return cmd
}

func (f *demoFlags) run(ctx context.Context, s *inprocess.Service) error {
	began := time.Now()
	reviews, err := demo.Play(ctx, s.Client, s.Engine)
	if err != nil {
		return err
	}
	var decisions []*events.Decision
	for i, key := range reviews {
		d, err := s.Client.Wait(ctx, key.Pipeline, key.Review)
		if err != nil {
			return err
		}
		decisions = append(decisions, d)
		// Print only the first report of each pipeline, unless the format is JSON.
		if first := i == 0 || reviews[i-1].Pipeline != key.Pipeline; f.out.json() || first && !f.brief {
			if err := f.print(d, report.Build(d)); err != nil {
				return err
			}
		}
	}
	if !f.out.json() {
		if err := f.print(nil, terminal.Decisions(decisions, time.Since(began))); err != nil {
			return err
		}
	}
	summary, err := audit.Service(ctx, s.Conn, "", audit.Options{Engine: s.Engine, Problem: func(p audit.Problem) { _ = f.print(p, p.Document()) }})
	if err != nil {
		return err
	}
	page := summary.Document()
	page.Blocks = append(page.Blocks, doc.Paragraph(doc.Words("Next: `gavel decide examples/panel` for your own files, or `gavel serve` for the service.").In(doc.Muted)))
	if err := f.out.print(summary, page); err != nil || summary.Problems == 0 {
		return err
	}
	return statusFail
}

// print prints a report and, unless the format is JSON, a blank line.
func (f *demoFlags) print(value any, page doc.Document) error {
	return cmp.Or(f.out.print(value, page), f.out.gap())
}
