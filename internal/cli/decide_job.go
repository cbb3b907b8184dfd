package cli

import (
	"cmp"
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/gavel/gavel/internal/forge/ci"
)

// jobFlags are decide's flags for a CI job.
type jobFlags struct {
	ci    bool
	key   string
	files ci.Files
}

func (j *jobFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVar(&j.ci, "ci", false, "for a CI job: require every judge and every file, and write the job's summary, outputs and pull request comment")
	flags.StringVar(&j.key, "comment", defaultCommentKey, "with --ci, the `KEY` that tells this gate's comment from others, or \"none\"")
	flags.StringVar(&j.files.Summary, "summary", "", "also write the report as Markdown to `FILE`")
	flags.StringVar(&j.files.SARIF, "sarif", "", "also write the findings as SARIF to `FILE`")
}

func (j *jobFlags) wanted() bool { return j.ci || j.files != ci.Files{} }

// deliver writes the job's results. A comment that fails is only a warning: the gate does not hang on a host's API.
func (j *jobFlags) deliver(ctx context.Context, job *ci.Job) error {
	if j.ci {
		j.files.StepSummary, j.files.StepOutput = os.Getenv("GITHUB_STEP_SUMMARY"), os.Getenv("GITHUB_OUTPUT")
	}
	err := job.Write(j.files)
	if j.ci && j.key != "none" {
		if err := putComment(ctx, cmp.Or(j.key, defaultCommentKey), 0, job.Markdown()); err != nil {
			warn("warning: %v", err)
		}
	}
	return err
}
