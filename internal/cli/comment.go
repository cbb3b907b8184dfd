package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gavel/gavel/aggregate/codereview"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/forge/ci"
	"github.com/gavel/gavel/internal/forge/comment"
	"github.com/gavel/gavel/internal/forge/review"
	"github.com/gavel/gavel/internal/lib/lists"
)

const defaultCommentKey = "gavel"

// commentFlags say where and how much to comment.
type commentFlags struct {
	key                  string
	number, lineComments int
}

func (f *commentFlags) register(cmd *cobra.Command) {
	cmd.Flags().IntVar(&f.lineComments, "line-comments", 30, "post the first `N` findings of a code review on their lines, from 0 to 100")
}

func (f *commentFlags) check() error {
	if f.lineComments < 0 || f.lineComments > 100 {
		return fmt.Errorf("--line-comments is %d; it must be from 0 to 100", f.lineComments)
	}
	return nil
}

func commentCommand() *cobra.Command {
	var f commentFlags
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
			if err := f.check(); err != nil {
				return err
			}
			text, err := inputFiles("").Text(args[0])
			if err != nil {
				return err
			}
			job := newJob()
			job.Decisions, err = readDecisions(text)
			switch {
			case err != nil:
				return err
			case len(job.Decisions) > 0:
				text = job.Markdown()
			case strings.TrimSpace(text) == "":
				return errors.New("there is no text for the comment; check the command that was to write it")
			}
			return f.post(cmd.Context(), text, job)
		},
	}
	f.register(cmd)
	cmd.Flags().StringVar(&f.key, "key", defaultCommentKey, "`NAME` that tells this gate's comments from others on the same request")
	cmd.Flags().IntVar(&f.number, "number", 0, "the request's `NUMBER`, in place of the job's own")
	return cmd
}

// readDecisions reads what --format json prints. It returns none for any other text.
func readDecisions(text string) (decisions []*events.Decision, err error) {
	if !strings.HasPrefix(text, "{") || !strings.Contains(text, `"policy_version"`) {
		return nil, nil
	}
	for decoder := json.NewDecoder(strings.NewReader(text)); decoder.More(); {
		d := new(events.Decision)
		if err := decoder.Decode(d); err != nil || d.Gate == "" {
			return nil, errors.New("this JSON is not a whole decision; give what `gavel wait` or `gavel decide` prints with --format json")
		}
		decisions = append(decisions, d)
	}
	return decisions, nil
}

// post writes the summary comment and the comments on lines. It tries the second even if the first fails.
func (f *commentFlags) post(ctx context.Context, summary string, job *ci.Job) error {
	request, err := comment.Find(os.Getenv, f.number)
	var outcome comment.Outcome
	if err == nil {
		outcome, err = request.Put(ctx, f.key, summary)
	}
	switch {
	case errors.Is(err, comment.ErrNoRequest), errors.Is(err, comment.ErrFork):
		warn("no comment: %v", err)
		return nil
	case err != nil:
		err = fmt.Errorf("cannot write the comment: %w", err)
	default:
		warn("comment %s", outcome)
	}
	if request == nil || outcome == comment.Overtaken {
		return err
	}
	return errors.Join(err, f.postReview(ctx, request, job))
}

func (f *commentFlags) postReview(ctx context.Context, request *comment.Request, job *ci.Job) error {
	results := review.Results{Key: f.key, Incomplete: len(job.Errors) > 0, Limit: f.lineComments}
	results.Decisions = lists.Filter(job.Decisions, func(d *events.Decision) bool {
		return d.Policy == codereview.Name && d.Outcome != events.OutcomeCancelled
	})
	if len(results.Decisions) == 0 || f.lineComments == 0 {
		return nil
	}
	// A Root follows no link out of the checkout, which a pull request may have put there.
	if root, err := os.OpenRoot(job.Root); err == nil {
		defer func() { _ = root.Close() }()
		results.Checkout = root.FS()
	}
	done, err := request.Review(ctx, results)
	switch {
	case errors.Is(err, comment.ErrOutdated):
		warn("no comments on lines: %v", err)
	case err != nil:
		return fmt.Errorf("cannot write the comments on lines: %w", err)
	default:
		warn("comments on lines: %d new, %d fixed, %d reopened; findings in the summary only: %d", done.Posted, done.Fixed, done.Reopened, done.SummaryOnly)
	}
	return nil
}
