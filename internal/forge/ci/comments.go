package ci

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/gavel/gavel/aggregate/codereview"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/forge/comment"
	"github.com/gavel/gavel/internal/forge/review"
	"github.com/gavel/gavel/internal/lib/lists"
)

// DefaultKey marks the comments of a gate that has no key of its own.
const DefaultKey = "gavel"

// Comments say where and how much to comment.
type Comments struct {
	// Key tells this gate's comments from others on the same request.
	Key string
	// Number is the number of the pull or merge request. 0 means the one that the job is running for.
	Number int
	// OnLines is the most findings that get a comment on their line.
	OnLines int
}

// Check refuses a number of comments that is out of range.
func (c Comments) Check() error {
	if c.OnLines < 0 || c.OnLines > 100 {
		return fmt.Errorf("--line-comments is %d; it must be from 0 to 100", c.OnLines)
	}
	return nil
}

// Post writes the summary comment and then the line comments, even if the summary fails. It reports what it did through say.
func (c Comments) Post(ctx context.Context, job *Job, summary string, say func(format string, args ...any)) error {
	request, err := comment.Find(os.Getenv, c.Number)
	var outcome comment.Outcome
	if err == nil {
		outcome, err = request.Put(ctx, c.Key, summary)
	}
	switch {
	case errors.Is(err, comment.ErrNoRequest), errors.Is(err, comment.ErrFork):
		say("no comment: %v", err)
		return nil
	case err != nil:
		err = fmt.Errorf("cannot write the comment: %w", err)
	default:
		say("comment %s", outcome)
	}
	if request == nil || outcome == comment.Overtaken {
		return err
	}
	return errors.Join(err, c.postReview(ctx, request, job, say))
}

func (c Comments) postReview(ctx context.Context, request *comment.Request, job *Job, say func(format string, args ...any)) error {
	results := review.Results{Key: c.Key, Incomplete: len(job.Errors) > 0, Limit: c.OnLines}
	results.Decisions = lists.Filter(job.Decisions, func(d *events.Decision) bool {
		return d.Policy == codereview.Name && d.Outcome != events.OutcomeCancelled
	})
	if len(results.Decisions) == 0 || c.OnLines == 0 {
		return nil
	}
	// Use os.Root, so that a symbolic link added by the pull request cannot lead out of the checkout.
	if root, err := os.OpenRoot(job.Root); err == nil {
		defer func() { _ = root.Close() }()
		results.Checkout = root.FS()
	}
	done, err := request.Review(ctx, results)
	switch {
	case errors.Is(err, comment.ErrOutdated):
		say("no comments on lines: %v", err)
	case err != nil:
		return fmt.Errorf("cannot write the comments on lines: %w", err)
	default:
		say("comments on lines: %d new, %d fixed, %d reopened; findings in the summary only: %d", done.Posted, done.Fixed, done.Reopened, done.SummaryOnly)
	}
	return nil
}

// ReadDecisions reads what --format json prints. It returns none for any other text.
func ReadDecisions(text string) (decisions []*events.Decision, err error) {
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
