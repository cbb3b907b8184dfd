package cli

import (
	"cmp"
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/forge/ci"
	"github.com/gavel/gavel/internal/forge/comment"
	"github.com/gavel/gavel/internal/report/sarif"
)

// jobFlags are the flags of decide and run for a CI job.
type jobFlags struct {
	ci       bool
	comments commentFlags
	files    ci.Files
}

func (j *jobFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVar(&j.ci, "ci", false, "for a CI job: require every judge and every file, and write the job's summary, outputs and pull request comments")
	flags.StringVar(&j.comments.key, "comment", defaultCommentKey, "with --ci, the `KEY` that tells this gate's comments from others, or \"none\"")
	j.comments.register(cmd)
	flags.StringVar(&j.files.Summary, "summary", "", "also write the report as Markdown to `FILE`")
	flags.StringVar(&j.files.SARIF, "sarif", "", "also write the findings as SARIF to `FILE`")
}

func (j *jobFlags) check(cmd *cobra.Command) error {
	for _, flag := range []string{"comment", "line-comments"} {
		if cmd.Flags().Changed(flag) && !j.ci {
			return errors.New("--" + flag + " goes with --ci; add that, or post the report with `gavel comment`")
		}
	}
	return j.comments.check()
}

func (j *jobFlags) wanted() bool { return j.ci || j.files != ci.Files{} }

// requireJudges makes every judge's vote necessary under --ci, unless the pipeline says whose are.
func (j *jobFlags) requireJudges(pipeline *events.Settings) {
	if j.ci && pipeline.Require == nil {
		pipeline.Require = []string{events.RequireAll}
	}
}

func newJob() *ci.Job { return &ci.Job{Root: sarif.Root(), Link: comment.Links(os.Getenv)} }

// deliver writes the job's results. A comment that fails is only a warning, so that the gate does not depend on a server.
func (j *jobFlags) deliver(ctx context.Context, job *ci.Job) error {
	if j.ci {
		j.files.StepSummary = os.Getenv("GITHUB_STEP_SUMMARY")
		j.files.StepOutput = os.Getenv("GITHUB_OUTPUT")
	}
	err := job.Write(j.files)
	j.comments.key = cmp.Or(j.comments.key, defaultCommentKey)
	if j.ci && j.comments.key != "none" {
		if err := j.comments.post(ctx, job.Markdown(), job); err != nil {
			warn("warning: %v", err)
		}
	}
	return err
}
