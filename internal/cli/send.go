package cli

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"sync"

	"github.com/spf13/cobra"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/cli/backend"
	"github.com/gavel/gavel/internal/ingest/importer"
	"github.com/gavel/gavel/internal/ingest/submit"
	"github.com/gavel/gavel/internal/report"
)

// sendFlags are what open and submit share.
type sendFlags struct {
	target
	description
	change         changeFlags
	out            output
	revises, judge string
	columns        []string
	needsFiles     bool
	latest         bool
}

func (f *sendFlags) register(cmd *cobra.Command) {
	f.target.register(cmd)
	f.description.register(cmd)
	f.change.register(cmd, true)
	f.out.register(cmd, report.FormatText, report.FormatJSON)
	flags := cmd.Flags()
	flags.Var((*duration)(&f.opened.Timeout), "timeout", "how long the review takes verdicts, such as 90s or 2d")
	flags.BoolVar(&f.opened.AskJudges, "ask-judges", false, `send a request to the role "judge", so that agents start on it`)
	flags.StringVar(&f.revises, "revises", "", "the `REVIEW` of the version that this one revises, in the same pipeline")
	flags.StringVar(&f.opened.Supersedes, "supersedes", "", "the `REVIEW` of the attempt that this one replaces")
	flags.BoolVar(&f.latest, "latest", false, "with --supersedes, supersede that review's latest attempt")
	flags.StringVar(&f.opened.Revision, "revision", "", "the `VERSION` under review, such as a commit; votes on the same one are inherited")
	flags.StringVar(&f.opened.Batch, "batch", "", "the batch's `ID`")
	cmd.MarkFlagsMutuallyExclusive("revises", "previous")
}

func (f *sendFlags) files() importer.Options {
	files := inputFiles(f.judge)
	files.JudgeColumns = f.columns
	return files
}

type sendFunc func(*submit.Sender, context.Context, *importer.Review) *submit.Report

func (a *app) send(cmd *cobra.Command, f *sendFlags, args []string, send sendFunc) error {
	if f.latest && !cmd.Flags().Changed("supersedes") {
		return errors.New("--latest goes with --supersedes; name any earlier attempt there")
	}
	files := f.files()
	change, err := f.change.load(cmd, args, false)
	if err != nil {
		return err
	}
	over, err := f.read(cmd, files)
	if err != nil {
		return err
	}
	change.Configure(&files, over.Settings, events.Settings{})
	var s backend.Session
	if files.Keep == nil {
		// s is not connected yet, but it will be by the time the files are read and this function is called.
		scope := sync.OnceValue(func() func(events.Finding) bool { return s.Scope(cmd.Context(), f.pipeline, f.review) })
		files.Keep = func(finding events.Finding) bool { return scope() == nil || scope()(finding) }
	}
	reviews, err := f.reviews(files, args)
	if err != nil {
		return err
	}
	s, err = a.connect(&f.connection)
	if err != nil {
		return err
	}
	if f.latest && over.Supersedes != "" {
		if over.Supersedes, err = s.Latest(cmd.Context(), f.pipeline, over.Supersedes); err != nil {
			return err
		}
		// The latest attempt is this one if it is the first, or if the command is being run again. Then there is nothing to supersede.
		if over.Supersedes == f.review {
			over.Supersedes = ""
		}
	}
	if f.revises != "" {
		over.Previous, err = s.Findings(cmd.Context(), f.pipeline, f.revises)
		if err != nil {
			return fmt.Errorf("--revises: %w", err)
		}
	}
	sender := &submit.Sender{Client: s, Engine: a.engine, Pipeline: f.pipeline, Override: over, Timeout: confirmTimeout}
	sender.Lookup = func() submit.Lookup { return s.Lookup(cmd.Context(), f.pipeline) }
	if change.Asked() {
		sender.Complete = change.Apply
	}
	p := newPrinter(&f.out)
	empty := true
	for r := range submit.Each(cmd.Context(), reviews, func(ctx context.Context, r *importer.Review) *submit.Report { return send(sender, ctx, r) }) {
		empty = false
		p.printSent(r)
	}
	if empty {
		p.fail(errors.New("the input holds no review; give verdicts or review files"))
	}
	return p.finish()
}

// reviews reads the reviews from the files in args. The first argument is the review's id, unless --review is given or the argument is a path.
func (f *sendFlags) reviews(files importer.Options, args []string) (iter.Seq2[*importer.Review, error], error) {
	if f.review == "" && len(args) > 0 && isPath(args[0]) {
		f.resolvePipeline()
		reviews := importer.OnlyNamed(files.Reviews(args...))
		if f.revises != "" || f.previous != "" || f.opened.Supersedes != "" {
			reviews = importer.Single(reviews, "")
		}
		return reviews, events.CheckPipeline(f.pipeline)
	}
	if f.review == "" && len(args) == 1 && importer.HasInputExtension(args[0]) {
		return nil, fmt.Errorf("there is no file %q; check the path, or if that is the review's id give it with --review", args[0])
	}
	paths, err := f.resolve(args)
	switch {
	case err != nil:
		return nil, err
	case len(paths) > 0:
		return importer.Single(files.Reviews(paths...), f.review), nil
	case f.needsFiles:
		return nil, fmt.Errorf(`there is no file %q, and none is named after it; give the review's id and then the files, or "-" for standard input`, f.review)
	}
	return func(yield func(*importer.Review, error) bool) {
		yield(&importer.Review{ID: f.review, Named: true}, nil)
	}, nil
}

func isPath(arg string) bool {
	_, err := os.Stat(arg)
	return err == nil || arg == importer.Stdin || arg == importer.Latest
}

// printSent writes one line for the review or, as JSON, one line for each event. It ignores write errors, which finish reports.
func (p *printer) printSent(r *submit.Report) {
	if p.options.Format == report.FormatJSON {
		for _, sent := range r.Sent {
			_ = report.WriteJSON(p.out, sent)
		}
	} else if summary := r.Summary(); summary != "" {
		_, _ = fmt.Fprintln(p.out, report.Plain(r.Review+": "+summary))
	}
	_ = p.out.Flush()
	if r.Warning != "" {
		p.warn("warning: %s", r.Warning)
	}
	if r.Err != nil {
		p.fail(r.Err)
	}
}
