package cli

import (
	"cmp"
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/gavel/gavel/aggregate/codereview"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/config"
	"github.com/gavel/gavel/internal/forge/ci"
	"github.com/gavel/gavel/internal/ingest/changeset"
	"github.com/gavel/gavel/internal/report"
	"github.com/gavel/gavel/internal/workflow/review"
)

var reviewSections = []string{"pipelines", "agents", "review", "budget"}

type reviewFlags struct {
	agentRunFlags
	job     jobFlags
	out     output
	gate    changeset.Options
	base    string
	staged  bool
	exclude []string
}

func (a *app) reviewCommand() *cobra.Command {
	var f reviewFlags
	cmd := &cobra.Command{
		Use:   "review [PATH...]",
		Short: "Review this branch, or the staged changes",
		Long: `Have the judges in gavel.yaml review the work tree against the branch that it will be merged into,
and print the findings. PATHs limit the review. Lock files, generated files and untracked files are
left out and named, and a large change is judged in parts.

The repository's gavel.yaml is used only if "gavel init" wrote it or "gavel allow" allowed it.`,
		Example: "  gavel review\n  gavel review --staged\n  gavel review --base origin/release --exclude docs src",
		RunE:    func(cmd *cobra.Command, paths []string) error { return a.review(cmd, &f, paths) },
	}
	flags := cmd.Flags()
	flags.StringVar(&f.base, "base", "", "compare with `REF` (default: the pull request's base, or the default branch)")
	flags.BoolVar(&f.staged, "staged", false, "review only the staged changes")
	flags.StringArrayVar(&f.exclude, "exclude", nil, "leave out the files that match `GLOB`, from the repository's root")
	flags.StringVar(&f.gate.FailOn, "fail-on", "", "the least `SEVERITY` that fails the gate: critical, high (the default), medium, low or none")
	flags.StringVar(&f.gate.Scope, "scope", "", "`WHERE` findings count: added, hunks (the default), files or all")
	cmd.MarkFlagsMutuallyExclusive("base", "staged")
	f.register(cmd)
	f.job.register(cmd)
	f.out.register(cmd, report.Formats()...)
	return cmd
}

func (a *app) review(cmd *cobra.Command, f *reviewFlags, paths []string) error {
	if cmd.Flags().Changed("base") && f.base == "" {
		return errors.New("--base is empty; check the variable that sets it, or leave the flag out")
	}
	job := ci.NewJob()
	decision, err := a.judgeChange(cmd.Context(), f, paths, job)
	ended := finishJob(cmd.Context(), &f.job, job, &f.out, decision, err)
	if errors.Is(ended, review.ErrNotJudged) {
		warn("%v", ended)
		return statusUndecided
	}
	return ended
}

func (a *app) judgeChange(ctx context.Context, f *reviewFlags, paths []string, job *ci.Job) (_ *events.Decision, err error) {
	o := review.Options{Staged: f.staged, Base: cmp.Or(f.base, ci.Base()), Paths: paths, Gate: f.gate, Note: noteFor(job)}
	o.Gate.Warn = warning
	if o.Repository, err = findRepository(ctx); err != nil {
		return nil, err
	}
	c, err := a.reviewConfig(&f.config, o.Repository.Root)
	if err != nil {
		return nil, err
	}
	o.Settings = c.Review
	o.Settings.Exclude = append(o.Settings.Exclude, f.exclude...)
	if o.Run, err = a.runOptionsOf(&f.agentRunFlags, c, codereview.Name); err != nil {
		return nil, err
	}
	f.job.requireJudges(&o.Run.Rules.Settings)
	return o.Decide(ctx)
}

// reviewConfig reads the file that the user named, or else finds one. Its agents run at the repository's root.
func (a *app) reviewConfig(f *configFile, root string) (c *config.Config, err error) {
	if !f.named() {
		return a.find(f, root, reviewSections)
	}
	c, err = a.load(f, reviewSections...)
	if err == nil {
		runAt(root, c.Agents)
	}
	return c, err
}
