package comment

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/gavel/gavel/events/wording"
	"github.com/gavel/gavel/internal/forge/review"
)

// MaxBytes is the longest comment. GitHub's limit is 65,536 characters, and no character is shorter than a byte.
const MaxBytes = 65_536

// Outcome is what Put did.
type Outcome string

// The outcomes.
const (
	Created   Outcome = "created"
	Updated   Outcome = "updated"
	Unchanged Outcome = "unchanged"
	// Overtaken means that a later run has written the comment, so it was left alone.
	Overtaken Outcome = "left as a later run wrote it"
)

// Put creates or updates the request's summary comment. There is one such comment for each key.
func (r *Request) Put(ctx context.Context, key, markdown string) (outcome Outcome, err error) {
	if len(key) > 200 {
		return "", errors.New("the comment's key is longer than 200 bytes, which is the limit")
	}
	marker := "<!-- gavel:" + url.QueryEscape(key) + " run:"
	text := r.commentText(fmt.Sprintf("%s%d -->\n%s", marker, r.run, markdown))
	err = r.retry(ctx, func() (err error) {
		outcome, err = r.put(ctx, marker, text)
		return err
	})
	return outcome, err
}

// commentText makes Markdown safe and short enough to post.
func (r *Request) commentText(markdown string) commentText {
	const cut = "\n\n… (cut to fit a comment)"
	if r.gitLab {
		markdown = review.DisarmQuickActions(markdown)
	}
	markdown = strings.TrimSpace(markdown)
	if len(markdown) > MaxBytes {
		markdown = wording.Head(markdown, MaxBytes-len(cut)) + cut
	}
	return commentText{Body: markdown}
}

func (r *Request) put(ctx context.Context, marker string, text commentText) (Outcome, error) {
	if err := r.identify(ctx); err != nil {
		return "", err
	}
	own, err := list(ctx, r, r.comments+"?per_page=100", func(n note) bool { return r.self.wrote(n) && strings.HasPrefix(n.Body, marker) })
	if err != nil {
		return "", err
	}
	if len(own) == 0 {
		return Created, r.call(ctx, http.MethodPost, r.comments, text, nil)
	}
	for _, n := range own {
		written, _, _ := strings.Cut(n.Body[len(marker):], " ")
		if run, _ := strconv.ParseUint(written, 10, 64); r.run != 0 && run > r.run {
			return Overtaken, nil
		}
	}
	// Delete any duplicates. They appear when two jobs run at once and each creates the comment.
	for _, duplicate := range own[1:] {
		if err := unlessGone(r.call(ctx, http.MethodDelete, fmt.Sprint(r.comment, duplicate.ID), nil, nil)); err != nil {
			return "", err
		}
	}
	if own[0].Body == text.Body {
		return Unchanged, nil
	}
	err = r.call(ctx, r.editMethod, fmt.Sprint(r.comment, own[0].ID), text, nil)
	if hasStatus(err, http.StatusNotFound) {
		err = r.call(ctx, http.MethodPost, r.comments, text, nil)
	}
	return Updated, err
}
