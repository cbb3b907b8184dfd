package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/aggregate/arbitration"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/agent"
	"github.com/gavel/gavel/internal/config"
	"github.com/gavel/gavel/internal/forge/ci"
	"github.com/gavel/gavel/internal/ingest/board"
	"github.com/gavel/gavel/internal/lib/lists"
	"github.com/gavel/gavel/internal/report"
	runner "github.com/gavel/gavel/internal/workflow/run"
)

const foundHelp = "With no file named, the repository's gavel.yaml is used if \"gavel init\" wrote it or \"gavel allow\" allowed it.\n"

// agentRunFlags are the flags of the commands that run agents without a service.
type agentRunFlags struct {
	config         configFile
	pipeline, data string
	// budget replaces the limits in the config file.
	budget config.Budget
}

func (f *agentRunFlags) register(cmd *cobra.Command) {
	f.config.register(cmd)
	cmd.Flags().Float64Var(&f.budget.CostUSD, "budget-usd", 0, "stop, without passing, once the agents have spent `DOLLARS`")
	cmd.Flags().IntVar(&f.budget.Tokens, "budget-tokens", 0, "stop, without passing, once the agents have used `N` tokens")
	cmd.Flags().StringVarP(&f.pipeline, "pipeline", "p", "", "take the settings of the pipeline `NAME` from the configuration ($GAVEL_PIPELINE)")
}

// runOptions prepares the agents. Unless a pipeline is named, it takes the only one with this policy.
func (a *app) runOptions(ctx context.Context, f *agentRunFlags, policy string) (o runner.Options, c *config.Config, err error) {
	c, err = a.loadOrFind(ctx, &f.config, "pipelines", "agents", "people", "budget", "review")
	if err != nil {
		return o, nil, err
	}
	o, err = a.runOptionsOf(f, c, policy)
	return o, c, err
}

func (a *app) runOptionsOf(f *agentRunFlags, c *config.Config, policy string) (o runner.Options, err error) {
	rules := c.Rules()
	suited := lists.Filter(lists.SortedKeys(rules), func(name string) bool { return cmp.Or(rules[name].Settings.Policy, aggregate.DefaultPolicy) == policy })
	o = runner.Options{Engine: a.engine, Pipeline: cmp.Or(f.pipeline, os.Getenv("GAVEL_PIPELINE")), Dir: f.data}
	switch {
	case o.Pipeline != "":
		_, _, err = f.config.pipeline(c, o.Pipeline)
	case len(suited) > 1:
		err = fmt.Errorf("choose one of the %s pipelines in %s with --pipeline: %s", policy, f.config.path, strings.Join(suited, ", "))
	case len(suited) == 1:
		o.Pipeline = suited[0]
	}
	limits := config.Budget{CostUSD: cmp.Or(f.budget.CostUSD, c.Budget.CostUSD), Tokens: cmp.Or(f.budget.Tokens, c.Budget.Tokens)}
	if err := cmp.Or(err, limits.Check()); err != nil {
		return o, err
	}
	o.Budget = agent.NewBudget(limits)
	o.Rules = rules[o.Pipeline]
	o.Pipeline = cmp.Or(o.Pipeline, defaultPipeline)
	look := report.OptionsFor(os.Stderr, report.FormatText)
	o.Watch = (&agent.ProgressPrinter{Out: os.Stderr, Width: look.Width, Color: look.Color, Live: isTerminal(os.Stderr) && os.Getenv("TERM") != "dumb"}).Watch
	o.Roster, err = agent.NewRoster(c.Agents)
	return o, cmp.Or(err, events.CheckPipeline(o.Pipeline))
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

type runFlags struct {
	agentRunFlags
	description
	change    changeFlags
	job       jobFlags
	out       output
	review    string
	board     string
	solutions []string
}

func (a *app) runCommand() *cobra.Command {
	var f runFlags
	cmd := &cobra.Command{
		Use:   "run PATH [VERDICTS...]",
		Short: "Have agents judge a proposal, a diff or a manifest",
		Long: `Have the configured agents judge one thing, show their progress, and print the decision.
PATH may be "-" for standard input. Its content chooses the policy:

  a proposal, as text     panel        five judges at once
  a diff                  synthesis    peer, security and lead in turn, then the synthesizer
  a suggestion manifest   triage       the votes only; "gavel triage" acts on them
  solution packages       arbitration  the arbiter, who is shown the files in each package's folder

Verdicts and scans in further files sit beside the agents. Only a verdict that is named after
one of the agents' seats fills that seat.

With --base or --diff, the agents review that change under code_review, and every PATH holds
verdicts. An agent with the role "verifier" then checks the blocking and the doubtful findings.

` + foundHelp + agentsHelp,
		Example: `  gavel run --config gavel.yaml proposal.md
  gavel run --config gavel.yaml --base origin/main ruff.sarif
  git diff main | gavel run --config gavel.yaml --aims docs/aims.md -`,
		RunE: func(cmd *cobra.Command, paths []string) error { return a.runAgents(cmd, &f, paths) },
	}
	f.agentRunFlags.register(cmd)
	cmd.Flags().StringVar(&f.data, "data", "", "keep the log in `DIR`, to serve and replay it later")
	f.description.register(cmd)
	f.change.register(cmd, false)
	f.job.register(cmd)
	f.out.register(cmd, report.Formats()...)
	cmd.Flags().StringVarP(&f.review, "review", "r", "", "the review's `ID` (default: from the file)")
	cmd.Flags().StringVar(&f.board, "board", "", boardUsage)
	cmd.Flags().StringArrayVar(&f.solutions, "solution", nil, "show the arbiter a candidate's code from elsewhere, as `ID=DIR`")
	cmd.Flags().Var((*duration)(&f.opened.Timeout), "timeout", "after `TIME`, decide with the verdicts that have come")
	return cmd
}

func (a *app) runAgents(cmd *cobra.Command, f *runFlags, paths []string) error {
	job := ci.NewJob()
	decision, err := a.askAgents(cmd, f, paths, job)
	ended := finishJob(cmd.Context(), &f.job, job, &f.out, decision, err)
	if err != nil || f.board == "" {
		return ended
	}
	did, err := board.Update(f.board, decision)
	if err == nil {
		note(did)
	}
	return cmp.Or(err, ended)
}

// noteFor returns a function that tells both the user and the CI job.
func noteFor(job *ci.Job) func(string) {
	return func(text string) {
		note(text)
		job.Notes = append(job.Notes, text)
	}
}

// folders returns the values of --solution, by candidate.
func (f *runFlags) folders(policy string) (map[string]string, error) {
	if len(f.solutions) > 0 && policy != arbitration.Name {
		return nil, fmt.Errorf("--solution is for arbitration, and this review is under the %s policy; leave it out", policy)
	}
	folders := map[string]string{}
	for _, value := range f.solutions {
		id, folder, _ := strings.Cut(value, "=")
		if folder == "" || folders[id] != "" {
			return nil, fmt.Errorf("--solution is %.200q; give each candidate one folder, as in developer-a=work/a", value)
		}
		folders[id] = folder
	}
	return folders, nil
}

// finishJob prints the agents' decision, and writes the CI job's results. If err is set, the job reports that instead.
func finishJob(ctx context.Context, flags *jobFlags, job *ci.Job, out *output, decision *events.Decision, err error) error {
	if err != nil {
		job.Errors = append(job.Errors, err)
		return errors.Join(err, flags.deliver(ctx, job))
	}
	job.Decisions = append(job.Decisions, decision)
	p := newPrinter(out)
	if isTerminal(os.Stderr) {
		fmt.Fprintln(os.Stderr)
	}
	ended := cmp.Or(p.print(decision), p.finish())
	return cmp.Or(flags.deliver(ctx, job), ended)
}

func (a *app) askAgents(cmd *cobra.Command, f *runFlags, paths []string, job *ci.Job) (*events.Decision, error) {
	change, err := f.change.load(cmd, paths, f.job.ci)
	if err != nil {
		return nil, err
	}
	if len(paths) == 0 && change.Changes == nil {
		return nil, errors.New(`name what to review, or "-" for standard input; see ` + "`gavel run --help`")
	}
	files := inputFiles("")
	files.Strict = f.job.ci
	over, err := f.read(cmd, files)
	if err != nil {
		return nil, err
	}
	change.Configure(&files, over.Settings, events.Settings{})
	review, err := runner.ReadChange(files, paths, change)
	if err != nil {
		return nil, err
	}
	review.Override(over)
	review.ID = cmp.Or(f.review, review.ID)
	o, c, err := a.runOptions(cmd.Context(), &f.agentRunFlags, review.Policy(events.Settings{}))
	if err != nil {
		return nil, err
	}
	if err := o.ApplyChange(review, change); err != nil {
		return nil, err
	}
	policy := review.Policy(o.Rules.Settings)
	o.Solutions = &runner.Solutions{Bytes: c.Review.PromptBytes(), Note: noteFor(job)}
	if o.Solutions.Folders, err = f.folders(policy); err != nil {
		return nil, err
	}
	if f.board != "" {
		if err := board.Check(f.board, policy, review.ID); err != nil {
			return nil, err
		}
	}
	f.job.requireJudges(&o.Rules.Settings)
	decision, err := o.Decide(cmd.Context(), review)
	if errors.Is(err, runner.ErrNoJudge) {
		return nil, fmt.Errorf("%w; %w", err, errNeedsAgents)
	}
	return decision, err
}
