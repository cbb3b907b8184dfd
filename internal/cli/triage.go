package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/gavel/gavel/aggregate/triage"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/agent/inbox"
	"github.com/gavel/gavel/internal/ingest/importer"
	"github.com/gavel/gavel/internal/lib/jsondoc"
	"github.com/gavel/gavel/internal/report"
	runner "github.com/gavel/gavel/internal/workflow/run"
	"github.com/gavel/gavel/internal/workflow/triagerun"
)

type triageFlags struct {
	agentRunFlags
	personFlags
	triagerun.Options
	out      output
	settings events.Settings
	votes    []string
	scope    string
}

func (a *app) triageCommand() *cobra.Command {
	var f triageFlags
	cmd := &cobra.Command{
		Use:   "triage [PATH | latest] [VOTES...]",
		Short: "Vote on a manifest's suggestions, and implement those that pass",
		Long: `Get three judges' votes on each pending suggestion, from vote files or agents, and act on them:

  3 of 3   implemented, test first, on a branch of its own
  2 of 3   the owner rules: implement, defer or reject
  1 of 3   you are asked at the end, four at a time: apply, skip or defer
  0 of 3   skipped

Statuses are written to the manifest as they settle, and deferred items to the backlog. Run it again
to resume: no vote or item is repeated. Items that nobody can answer for stay pending.
The exit status is 1 while an item tagged "block" is not implemented.

` + foundHelp + agentsHelp + `
  - name: coder
    test_first: {test: [make, test], write_test: [./coder.sh], change: [./coder.sh]}`,
		Example: `  gavel triage --config gavel.yaml latest
  gavel triage --dry-run manifest.json votes/
  gavel triage manifest.json --answer S007=apply --answer 'S009=defer: after the release'`,
		RunE: func(cmd *cobra.Command, paths []string) error { return a.triage(cmd, &f, paths) },
	}
	f.agentRunFlags.register(cmd)
	f.personFlags.register(cmd)
	f.out.register(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.data, "data", "", "keep votes and answers in `DIR` (default: a folder for the manifest in your cache)")
	flags.BoolVar(&f.DryRun, "dry-run", false, "show the votes and routes, and change nothing")
	flags.BoolVar(&f.RetryFailed, "retry-failed", false, "make failed items pending again")
	flags.BoolVar(&f.Fresh, "fresh", false, "set aside the votes and rulings of earlier runs")
	flags.StringArrayVar(&f.votes, "votes", nil, "`PATH` of a vote file, named after its judge, or a folder of them")
	flags.Var((*names)(&f.settings.Judges), "judges", "the seats, by name, with commas")
	flags.StringVar(&f.scope, "scope", "", "`FILE` that tells the judges and the owner the project's present scope")
	flags.StringVar(&f.Backlog, "backlog", "", "`FILE` for deferred items (default: docs/BACKLOG.md in the project)")
	return cmd
}

func (a *app) triage(cmd *cobra.Command, f *triageFlags, paths []string) error {
	review, err := f.review(paths)
	if err != nil {
		return err
	}
	o := f.Options
	agents, c, err := a.runOptions(cmd.Context(), &f.agentRunFlags, triage.Name)
	if err != nil {
		return err
	}
	if o.Answers, err = inbox.ReadAnswers(f.answers); err != nil {
		return err
	}
	here, err := os.Getwd()
	if err != nil {
		return err
	}
	o.Options = agents
	o.People = c.People
	o.By = f.name()
	o.Terminal = promptTerminal()
	o.Say = warn
	o.Backlog = cmp.Or(o.Backlog, filepath.Join(importer.ProjectRoot(here), "docs", "BACKLOG.md"))
	result, err := o.Run(cmd.Context(), review)
	switch {
	case errors.Is(err, runner.ErrNoJudge):
		return fmt.Errorf("%w; give vote files after the manifest, or else %w", err, errNeedsAgents)
	case err != nil && cmd.Context().Err() != nil:
		return errors.New("interrupted; run the same command again to resume")
	case err != nil:
		return err
	}
	return f.print(result)
}

func (f *triageFlags) review(paths []string) (*importer.Review, error) {
	if len(paths) == 0 {
		paths = []string{importer.Latest}
	}
	files := inputFiles("")
	review, err := runner.Imported(files, append(paths, f.votes...))
	if err != nil {
		return nil, err
	}
	if paths[0] == importer.Latest {
		warn("the latest manifest is %s", review.Place.File)
	}
	over := events.Opened{Settings: f.settings}
	if f.scope != "" {
		scope, err := files.Text(f.scope)
		if err != nil {
			return nil, err
		}
		over.Context = jsondoc.Object().SetText("project_scope", scope).JSON()
	}
	review.Override(over)
	return review, nil
}

func (f *triageFlags) print(result *triagerun.Result) (err error) {
	if isTerminal(os.Stderr) {
		fmt.Fprintln(os.Stderr)
	}
	if result.Summary == nil {
		return cmp.Or[error](report.Write(os.Stdout, result.Decision, f.out.options()), gateStatus(result.Decision.Gate))
	}
	err = report.WriteClosed(os.Stdout, result.Summary, f.out.options())
	if isTerminal(os.Stderr) && len(result.Advice) > 0 {
		fmt.Fprintln(os.Stderr)
	}
	for _, advice := range result.Advice {
		warn("%s", advice)
	}
	return cmp.Or[error](err, result.Unfit, gateStatus(result.Summary.Gate))
}
