package cli

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gavel/gavel/internal/forge/ci"
)

func registerLineComments(cmd *cobra.Command, c *ci.Comments) {
	cmd.Flags().IntVar(&c.OnLines, "line-comments", 30, "post the first `N` findings of a code review on their lines, from 0 to 100")
}

func commentCommand() *cobra.Command {
	var comments ci.Comments
	cmd := &cobra.Command{
		Use:   "comment FILE",
		Short: "Post a decision or a report on a pull request",
		Long: `Make a file, or "-" for standard input, the text of gavel's one summary comment on the pull
request or merge request that this CI job is for. The file is Markdown, or a decision as JSON.
The reported findings of a code_review decision are also posted on their lines, as one review.

The token is $GITHUB_TOKEN or $GITLAB_TOKEN. A job that is for no request, or for a fork and so
may not write, says so and succeeds.`,
		Example: `  gavel wait -p pull-requests "$REVIEW" --format json | gavel comment -`,
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := comments.Check(); err != nil {
				return err
			}
			text, err := inputFiles("").Text(args[0])
			if err != nil {
				return err
			}
			job := ci.NewJob()
			job.Decisions, err = ci.ReadDecisions(text)
			switch {
			case err != nil:
				return err
			case len(job.Decisions) > 0:
				text = job.Markdown()
			case strings.TrimSpace(text) == "":
				return errors.New("there is no text for the comment; check the command that was to write it")
			}
			return comments.Post(cmd.Context(), job, text, warn)
		},
	}
	registerLineComments(cmd, &comments)
	cmd.Flags().StringVar(&comments.Key, "key", ci.DefaultKey, "`NAME` that tells this gate's comments from others on the same request")
	cmd.Flags().IntVar(&comments.Number, "number", 0, "the request's `NUMBER`, in place of the job's own")
	return cmd
}
