package cli

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/forge/ci"
	"github.com/gavel/gavel/internal/ingest/board"
	"github.com/gavel/gavel/internal/ingest/brokerless"
	"github.com/gavel/gavel/internal/ingest/importer"
	"github.com/gavel/gavel/internal/lib/gcpace"
	"github.com/gavel/gavel/internal/report"
)

const boardUsage = "move the review's card on the Kanban board in `FILE` (arbitration)"

type decideFlags struct {
	description
	change                         changeFlags
	out                            output
	config                         configFile
	job                            jobFlags
	pipeline, review, judge, board string
	closed, judgeFiles             bool
	columns                        []string
}

func (a *app) decideCommand() *cobra.Command {
	var f decideFlags
	cmd := &cobra.Command{
		Use:   "decide PATH...",
		Short: "Decide from files, with no broker",
		Long: `Read verdicts from files, and print each review's decision. The end of the input is the deadline.

` + formatsHelp + `

The exit status is 0 for pass, 1 for fail, 2 for bad input and 3 for no decision. Over several
reviews 2 outranks 1, and 1 outranks 3. A review with a refused verdict gets no decision.`,
		Example: `  gavel decide examples/panel
  gavel decide --ci --judges security,tests,style --sarif gavel.sarif verdicts/
  gavel decide --policy code_review --base origin/main ruff.sarif claude.json
  gavel decide --format json --previous first.json second-round/ > second.json`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			// A read of standard input cannot be cancelled, so a signal must end the program at once.
			signal.Reset(os.Interrupt, syscall.SIGTERM)
			gcpace.Restrain()
			return a.decide(cmd, &f, paths)
		},
	}
	f.register(cmd)
	f.change.register(cmd, false)
	f.out.register(cmd, report.Formats()...)
	f.config.register(cmd)
	f.job.register(cmd)
	flags := cmd.Flags()
	flags.StringVarP(&f.pipeline, "pipeline", "p", "", "take the settings of the pipeline `NAME` from --config ($GAVEL_PIPELINE)")
	flags.StringVarP(&f.review, "review", "r", "", "the review's `ID`, in place of the one in the files")
	flags.StringVar(&f.judge, "judge", "", "`NAME` of the judge of a verdict that names none, in place of its file's name")
	flags.BoolVar(&f.judgeFiles, "judge-files", false, "count each file as one verdict, of the judge that the file is named after, whatever it says")
	flags.StringSliceVar(&f.columns, "judge-columns", nil, judgeColumnsUsage)
	flags.StringVar(&f.board, "board", "", boardUsage)
	flags.BoolVar(&f.closed, "closed", false, "for a review with answers, print the end of its follow-ups and exit with that gate")
	cmd.MarkFlagsMutuallyExclusive("closed", "ci")
	cmd.MarkFlagsMutuallyExclusive("judge-columns", "judge-files")
	return cmd
}

func (a *app) decide(cmd *cobra.Command, f *decideFlags, paths []string) error {
	p := newPrinter(&f.out)
	job := ci.NewJob()
	for result, err := range a.results(cmd, f, paths) {
		if err == nil {
			err = f.deliver(p, result)
		}
		if err != nil {
			p.fail(err)
		}
		if f.job.wanted() && err != nil {
			job.Errors = append(job.Errors, err)
		} else if f.job.wanted() {
			job.Decisions = append(job.Decisions, result.Decision)
		}
	}
	ended := p.finish()
	if f.job.wanted() {
		return cmp.Or(f.job.deliver(cmd.Context(), job), ended)
	}
	return ended
}

// results decides each review in the files. An error does not end the sequence.
func (a *app) results(cmd *cobra.Command, f *decideFlags, paths []string) iter.Seq2[*brokerless.Result, error] {
	return func(yield func(*brokerless.Result, error) bool) {
		if len(paths) == 0 {
			yield(nil, errors.New(`name the files to decide from, or "-" for standard input; see `+"`gavel decide --help`"))
			return
		}
		files := inputFiles(f.judge)
		files.Strict = f.job.ci
		files.JudgeColumns = f.columns
		over, err := f.read(cmd, files)
		driver, badConfig := a.driver(f)
		change, badChange := f.change.load(cmd, paths, f.job.ci)
		if err := cmp.Or(err, badConfig, badChange); err != nil {
			yield(nil, err)
			return
		}
		change.Configure(&files, over.Settings, driver.Config.Settings)
		reviews := files.Reviews(paths...)
		if f.judgeFiles {
			reviews = files.JudgeFiles(paths...)
		}
		if f.review != "" || f.previous != "" {
			reviews = importer.Single(reviews, f.review)
		}
		driver.DecideAll(withChange(reviews, over, change, &driver.Config))(yield)
	}
}

func (a *app) driver(f *decideFlags) (brokerless.Driver, error) {
	driver := brokerless.Driver{Engine: a.engine, Pipeline: cmp.Or(f.pipeline, os.Getenv("GAVEL_PIPELINE")), Now: time.Now().UTC().Truncate(time.Second)}
	// Use a pipeline's settings only if --config or a pipeline's name is given. Setting $GAVEL_CONFIG is not enough.
	asked := f.config.path != "" || driver.Pipeline != ""
	c, err := a.load(&f.config, "pipelines")
	if err == nil && asked {
		driver.Pipeline, driver.Config, err = f.config.pipeline(c, driver.Pipeline)
	}
	if f.pipeline != "" && f.config.path == "" {
		warning("--pipeline only names the decisions; to take that pipeline's settings, add --config")
	}
	f.job.requireJudges(&driver.Config.Settings)
	return driver, cmp.Or(err, events.CheckPipeline(cmp.Or(driver.Pipeline, brokerless.DefaultPipeline)))
}

func (f *decideFlags) deliver(p *printer, result *brokerless.Result) error {
	// If there are more judges than seats, the last files are not counted. One of them may be a rejection, so a CI job must not pass.
	if d := result.Decision; f.job.ci && len(result.Late) > 0 && d.Gate == events.GatePass && d.Trigger == events.TriggerAll {
		return fmt.Errorf("%w; with --ci every verdict must count, so give each judge a seat with --judges", errors.Join(result.Late...))
	}
	for _, late := range result.Late {
		p.warn("warning: %v", late)
	}
	if f.closed && result.Closed != nil {
		return p.printClosed(result.Closed)
	}
	if err := p.print(result.Decision); err != nil || f.board == "" {
		return err
	}
	did, err := board.Update(f.board, result.Decision)
	if err == nil {
		p.warn("%s", did)
	}
	return err
}
