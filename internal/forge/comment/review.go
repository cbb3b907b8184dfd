package comment

import (
	"context"
	"errors"
	"regexp"
	"strings"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/forge/review"
)

// ErrOutdated means that the request has moved on from the reviewed commit, so the findings' line numbers do not match its diff.
var ErrOutdated = errors.New("the request has a later commit than the one that was reviewed")

// reviewAPI is one server's API for comments on lines.
type reviewAPI interface {
	// head returns the request's latest commit.
	head(ctx context.Context) (string, error)
	files(ctx context.Context) ([]review.File, error)
	// posted returns the account's own comments, without replies.
	posted(ctx context.Context) ([]review.Posted, error)
	// post publishes the comments as one review, which notifies people once.
	post(ctx context.Context, key, commit string, comments []review.Comment) error
	edit(ctx context.Context, edit review.Edit) error
}

// Reviewed counts what Review did.
type Reviewed struct {
	Posted, Fixed, Reopened int
	// SummaryOnly counts the reported findings that have no comment on a line.
	SummaryOnly int
}

// Review posts the reported findings that have no comment yet, and marks the comments whose findings are fixed.
func (r *Request) Review(ctx context.Context, results review.Results) (done Reviewed, err error) {
	var api reviewAPI = gitHub{r}
	if r.gitLab {
		api = &gitLab{Request: r}
	}
	err = r.retry(ctx, func() error {
		request, err := r.readRequest(ctx, api, results.Decisions)
		if err != nil {
			return err
		}
		plan := review.NewPlan(results, request)
		done.SummaryOnly = plan.SummaryOnly
		// Keep the highest count. If a post succeeded but its reply was lost, the retry finds nothing left to post.
		done.Posted = max(done.Posted, len(plan.New))
		if len(plan.New) > 0 {
			if err := api.post(ctx, results.Key, request.Commit, plan.New); err != nil {
				return err
			}
		}
		for _, edit := range plan.Edits {
			if err := unlessGone(api.edit(ctx, edit)); err != nil {
				return err
			}
			if edit.Fixed {
				done.Fixed++
			} else {
				done.Reopened++
			}
		}
		return nil
	})
	return done, err
}

func (r *Request) readRequest(ctx context.Context, api reviewAPI, decisions []*events.Decision) (request review.Request, err error) {
	if err := r.identify(ctx); err != nil {
		return request, err
	}
	request.GitLab = r.gitLab
	request.Files, err = api.files(ctx)
	if err != nil {
		return request, err
	}
	// The head is read after the files, so that a push in between is noticed.
	request.Commit, err = api.head(ctx)
	if err != nil {
		return request, err
	}
	if !strings.HasPrefix(request.Commit, r.reviewedCommit(decisions)) {
		return request, ErrOutdated
	}
	request.Posted, err = api.posted(ctx)
	return request, err
}

var commitID = regexp.MustCompile(`^[0-9a-f]{7,64}$`)

// reviewedCommit returns the id, which may be abbreviated, of the commit that the judges read. It returns "" if that is unknown.
func (r *Request) reviewedCommit(decisions []*events.Decision) string {
	if r.commit == "" && len(decisions) > 0 && commitID.MatchString(decisions[0].Revision) {
		return decisions[0].Revision
	}
	return r.commit
}
