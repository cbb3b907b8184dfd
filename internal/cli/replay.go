package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/audit"
	"github.com/gavel/gavel/internal/lib/signing"
	"github.com/gavel/gavel/internal/report"
)

// maxShown is how many problems, amendments or changed decisions are printed, unless the format is JSON.
const maxShown = 100

type replayFlags struct {
	connection
	out        output
	options    audit.Options
	from, with string
	trust      []string
	show       bool
}

func (a *app) replayCommand() *cobra.Command {
	var f replayFlags
	cmd := &cobra.Command{
		Use:   "replay",
		Short: "Decide again from the log, and compare with the stored decisions",
		Long: `Decide again from the log, and compare with the stored decisions. It needs no
configuration and no model, changes nothing, and names whatever was altered,
removed or added.

With --with it shows instead what other settings would have decided. The file
has any of quorum, timeout, close, require, judges, size, params, rule and
without, or is a bare params object such as gavel calibrate prints.

Exit status: 0 all the same, 1 a difference, 2 nothing to replay.`,
		Example: `  gavel replay
  gavel replay -p pull-requests -r 'acme/api#412@9f2c/1' --show
  gavel replay --from bundle.jsonl --trust gavel.key.pub
  echo '{"without": ["Skeptic"]}' | gavel replay --with -`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.replay(cmd.Context(), &f) },
	}
	flags := cmd.Flags()
	registerSelection(cmd, &f.options.Selection)
	flags.StringVar(&f.from, "from", "", "read the bundle in `FILE`, with no server; - is standard input")
	flags.StringVar(&f.with, "with", "", "try the settings in the JSON `FILE`; - is standard input")
	flags.BoolVar(&f.show, "show", false, "print each decision that the replay confirms")
	flags.StringArrayVar(&f.trust, "trust", nil, "require signatures by the public key in `FILE`; may be repeated")
	registerTime(cmd, &f.options.SignedSince, "signed-since", "with --trust, accept unsigned decisions stored before `TIME`")
	flags.BoolVar(&f.options.UnsignedBundle, "unsigned-bundle", false, "with --trust, accept a bundle whose seal is not signed")
	cmd.MarkFlagsMutuallyExclusive("with", "trust")
	cmd.MarkFlagsMutuallyExclusive("with", "show")
	f.out.register(cmd)
	f.registerEither(cmd)
	return cmd
}

func (a *app) replay(ctx context.Context, f *replayFlags) (err error) {
	f.options.Engine = a.engine
	if f.options.Trust, err = signing.LoadTrust(f.trust...); err != nil {
		return err
	}
	change, err := f.change()
	if err := cmp.Or(err, f.options.Check()); err != nil {
		return err
	}
	source, release, err := a.openSource(ctx, f)
	if errors.Is(err, audit.ErrNothing) {
		return nothingToReplay("")
	}
	if err != nil {
		return err
	}
	defer release()
	progress := audit.ShowProgress(os.Stderr, "replaying", source)
	defer progress.Stop()
	if change != nil {
		return f.whatIf(ctx, source, change, progress)
	}
	return f.compare(ctx, source, progress)
}

func (a *app) openSource(ctx context.Context, f *replayFlags) (_ audit.Source, release func(), err error) {
	if f.from == "" {
		s, err := a.connect(&f.connection)
		if err != nil {
			return nil, nil, err
		}
		return s.Audit(ctx, f.options.Selection)
	}
	file, name, err := openInput(f.from)
	if err != nil {
		return nil, nil, fmt.Errorf("cannot read the bundle: %w; name a file that `gavel export` wrote", err)
	}
	bundle, err := audit.OpenBundle(file)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", name, err)
	}
	return bundle, func() { _ = bundle.Close() }, nil
}

func (f *replayFlags) compare(ctx context.Context, source audit.Source, progress *audit.Progress) error {
	var writeErr error
	write := func(print func() error) { progress.Around(func() { writeErr = cmp.Or(writeErr, print()) }) }
	var problems, amendments int
	f.options.Problem = func(p audit.Problem) {
		problems++
		if problems <= maxShown || f.out.json() {
			write(func() error { return cmp.Or(f.out.print(p, p.Document()), f.out.gap()) })
		}
	}
	f.options.Amendment = func(data events.Data) {
		line := struct {
			Type string      `json:"amendment"`
			Data events.Data `json:"data"`
		}{data.EventType(), data}
		amendments++
		if amendments <= maxShown || f.out.json() {
			write(func() error { return cmp.Or(f.out.print(line, audit.Amended(data)), f.out.gap()) })
		}
	}
	if f.show {
		f.options.Decision = func(d *events.Decision) {
			write(func() error { return cmp.Or(report.Write(os.Stdout, d, f.out.options()), f.out.gap()) })
		}
	}
	summary, err := audit.Replay(ctx, source, f.options)
	progress.Stop()
	if err := cmp.Or(err, writeErr); err != nil {
		return err
	}
	if summary.Reviews == 0 && summary.Problems == 0 && summary.Erased == 0 {
		return nothingToReplay(strings.TrimSpace(summary.Rest() + " " + summary.Removed()))
	}
	if max(problems, amendments) > maxShown && !f.out.json() {
		warn("only the first %d problems and amendments are shown; --format json lists them all", maxShown)
	}
	if err := f.out.print(summary, summary.Document()); err != nil || summary.Problems == 0 {
		return err
	}
	return statusFail
}

func nothingToReplay(why string) error {
	return errors.New(strings.TrimSpace("there is no decision to replay; `gavel list` shows the reviews. " + why))
}
