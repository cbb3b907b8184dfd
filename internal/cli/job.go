package cli

import (
	"cmp"
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/forge/ci"
)

// jobFlags are the flags of decide, run and review for a CI job.
type jobFlags struct {
	ci       bool
	comments ci.Comments
	files    ci.Files
}

// register adds the flags, and has them checked before the command runs.
func (j *jobFlags) register(cmd *cobra.Command) {
	cmd.PreRunE = j.check
	flags := cmd.Flags()
	flags.BoolVar(&j.ci, "ci", false, "for a CI job: require every judge and every file, and write the job's summary, outputs and pull request comments")
	flags.StringVar(&j.comments.Key, "comment", ci.DefaultKey, "with --ci, the `KEY` that tells this gate's comments from others, or \"none\"")
	registerLineComments(cmd, &j.comments)
	flags.StringVar(&j.files.Summary, "summary", "", "also write the report as Markdown to `FILE`")
	flags.StringVar(&j.files.SARIF, "sarif", "", "also write the findings as SARIF to `FILE`")
}

func (j *jobFlags) check(cmd *cobra.Command, _ []string) error {
	for _, flag := range []string{"comment", "line-comments"} {
		if cmd.Flags().Changed(flag) && !j.ci {
			return errors.New("--" + flag + " goes with --ci; add that, or post the report with `gavel comment`")
		}
	}
	return j.comments.Check()
}

func (j *jobFlags) wanted() bool { return j.ci || j.files != ci.Files{} }

// requireJudges makes --ci require every judge's vote, unless the pipeline already says which judges are required.
func (j *jobFlags) requireJudges(pipeline *events.Settings) {
	if j.ci && pipeline.Require == nil {
		pipeline.Require = []string{events.RequireAll}
	}
}

// deliver writes the job's results. A comment that fails is only a warning, so that the gate does not depend on a server.
func (j *jobFlags) deliver(ctx context.Context, job *ci.Job) error {
	if j.ci {
		j.files.StepSummary = os.Getenv("GITHUB_STEP_SUMMARY")
		j.files.StepOutput = os.Getenv("GITHUB_OUTPUT")
	}
	err := job.Write(j.files)
	j.comments.Key = cmp.Or(j.comments.Key, ci.DefaultKey)
	if j.ci && j.comments.Key != "none" {
		if err := j.comments.Post(ctx, job, job.Markdown(), warn); err != nil {
			warn("warning: %v", err)
		}
	}
	return err
}
