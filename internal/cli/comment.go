package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gavel/gavel/internal/forge/comment"
)

const defaultCommentKey = "gavel"

func commentCommand() *cobra.Command {
	var key string
	var number int
	cmd := &cobra.Command{
		Use:   "comment FILE",
		Short: "Keep one pull request comment up to date",
		Long: `Make a Markdown file, or "-" for standard input, the text of gavel's one comment on the pull
request or merge request that this CI job is for. The token is $GITHUB_TOKEN or $GITLAB_TOKEN.
A job that is for no request, or for a fork and so may not write, says so and succeeds.`,
		Example: `  gavel wait -p pull-requests "$REVIEW" --format markdown | gavel comment -`,
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			text, err := inputFiles("").Text(args[0])
			switch {
			case err != nil:
				return err
			case strings.TrimSpace(text) == "":
				return errors.New("there is no text for the comment; check the command that was to write it")
			}
			return putComment(cmd.Context(), key, number, text)
		},
	}
	cmd.Flags().StringVar(&key, "key", defaultCommentKey, "`NAME` that tells this comment from other gates' on the same request")
	cmd.Flags().IntVar(&number, "number", 0, "the request's `NUMBER`, in place of the job's own")
	return cmd
}

func putComment(ctx context.Context, key string, number int, text string) error {
	var outcome comment.Outcome
	thread, err := comment.Find(os.Getenv, number)
	if err == nil {
		outcome, err = thread.Put(ctx, key, text)
	}
	switch {
	case errors.Is(err, comment.ErrNoRequest), errors.Is(err, comment.ErrFork):
		warn("no comment: %v", err)
	case err != nil:
		return fmt.Errorf("cannot write the comment: %w", err)
	default:
		warn("comment %s", outcome)
	}
	return nil
}
