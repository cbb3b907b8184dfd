package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/gavel/gavel/internal/audit"
	"github.com/gavel/gavel/internal/lib/signing"
)

type exportFlags struct {
	connection
	selection audit.Selection
	keyFile   string
}

func (a *app) exportCommand() *cobra.Command {
	var f exportFlags
	cmd := &cobra.Command{
		Use:   "export",
		Short: "Write the log and the decisions as an audit bundle",
		Long: `Write the log and the decisions to standard output as an audit bundle, which
` + "`gavel replay --from`" + ` checks with no server.

A bundle holds whole reviews, with the settings and earlier attempts that they
need. Its last line seals it with a count and a hash, which --sign signs.`,
		Example: `  gavel export > all.jsonl
  gavel export -p pull-requests -r 'acme/api#412@9f2c/1' --sign gavel.key > review.jsonl
  gavel export --since 2026-01-01 --until 2026-04-01 | gzip > q1.jsonl.gz`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			err := a.export(cmd.Context(), &f)
			if errors.Is(err, audit.ErrNothing) {
				return fmt.Errorf("%w, so there is nothing to export; `gavel list` shows the reviews", audit.ErrNothing)
			}
			return err
		},
	}
	registerSelection(cmd, &f.selection)
	cmd.Flags().StringVar(&f.keyFile, "sign", "", "sign the seal with the private key in `FILE`")
	f.registerEither(cmd)
	return cmd
}

func (a *app) export(ctx context.Context, f *exportFlags) error {
	key, err := signing.LoadKey(f.keyFile)
	if err := errors.Join(err, f.selection.Check()); err != nil {
		return err
	}
	if isTerminal(os.Stdout) {
		return errors.New("a bundle is not for a terminal; send it to a file, as in `gavel export > bundle.jsonl`")
	}
	s, err := a.connect(&f.connection)
	if err != nil {
		return err
	}
	live, release, err := s.Audit(ctx, f.selection)
	if err != nil {
		return err
	}
	defer release()
	progress := audit.ShowProgress(os.Stderr, "exporting", live)
	done, err := audit.Export(ctx, os.Stdout, live, a.engine, key)
	progress.Stop()
	if err == nil {
		warn("%s", done)
	}
	return err
}

func registerSelection(cmd *cobra.Command, s *audit.Selection) {
	cmd.Flags().StringVarP(&s.Pipeline, "pipeline", "p", "", "only the pipeline `NAME`")
	cmd.Flags().StringVarP(&s.Review, "review", "r", "", "only the review `ID`; with --pipeline it is found at once")
	registerTime(cmd, &s.Since, "since", "only reviews decided from `TIME` on: a date in UTC, a time, or an age such as 30d")
	registerTime(cmd, &s.Until, "until", "only reviews decided before `TIME`")
}
