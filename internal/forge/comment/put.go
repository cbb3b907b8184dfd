package comment

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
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
	// Overtaken means that a later run has written the comment, which stands.
	Overtaken Outcome = "left as a later run wrote it"
)

// note is a comment as either host lists it.
type note struct {
	ID     int64   `json:"id"`
	Body   string  `json:"body"`
	User   account `json:"user"`
	Author account `json:"author"`
}

type account struct {
	ID   int64  `json:"id"`
	Type string `json:"type"`
}

// Put makes the Markdown the text of the thread's one comment for the key.
func (t *Thread) Put(ctx context.Context, key, markdown string) (outcome Outcome, err error) {
	if len(key) > 200 {
		return "", errors.New("the comment's key is longer than 200 bytes, which is the limit")
	}
	marker := "<!-- gavel:" + url.QueryEscape(key) + " run:"
	body := t.body(fmt.Sprintf("%s%d -->\n", marker, t.run), markdown)
	// Each attempt starts by looking, because a write that failed may have been stored.
	err = t.retry(ctx, func() (err error) {
		outcome, err = t.put(ctx, marker, body)
		return err
	})
	if refused, ok := errors.AsType[*refusal](err); ok && refused.isDenial() {
		if t.fork {
			return "", ErrFork
		}
		return "", fmt.Errorf("%w; %s", err, t.mend)
	}
	return outcome, err
}

// quickAction is a line that GitLab would carry out, such as /merge.
var quickAction = regexp.MustCompile(`(?m)^/\w`)

func (t *Thread) body(head, markdown string) string {
	const cut = "\n\n… (cut to fit a comment)"
	if t.gitLab {
		markdown = quickAction.ReplaceAllString(strings.ReplaceAll(markdown, "\r", ""), `\$0`)
	}
	body := strings.TrimSpace(head + markdown)
	if len(body) > MaxBytes {
		body = strings.ToValidUTF8(body[:MaxBytes-len(cut)], "") + cut
	}
	return body
}

func (t *Thread) put(ctx context.Context, marker, body string) (Outcome, error) {
	own, err := t.own(ctx, marker)
	if err != nil {
		return "", err
	}
	if len(own) == 0 {
		_, err := t.call(ctx, http.MethodPost, t.api+t.list, body, nil)
		return Created, err
	}
	for _, n := range own {
		written, _, _ := strings.Cut(n.Body[len(marker):], " ")
		if run, _ := strconv.ParseUint(written, 10, 64); t.run != 0 && run > t.run {
			return Overtaken, nil
		}
	}
	outcome := Unchanged
	if own[0].Body != body {
		if _, err = t.call(ctx, t.edit, t.urlOf(own[0]), body, nil); isGone(err) {
			_, err = t.call(ctx, http.MethodPost, t.api+t.list, body, nil)
		}
		outcome = Updated
	}
	// Two jobs that both found none have each made one.
	for _, twin := range own[1:] {
		if err == nil {
			if _, err = t.call(ctx, http.MethodDelete, t.urlOf(twin), "", nil); isGone(err) {
				err = nil
			}
		}
	}
	return outcome, err
}

func (t *Thread) urlOf(n note) string { return t.api + t.item + strconv.FormatInt(n.ID, 10) }

// own lists the token's comments that start with the marker. Anyone can type one, so it is not proof enough.
func (t *Thread) own(ctx context.Context, marker string) (own []note, err error) {
	var me account
	_, err = t.call(ctx, http.MethodGet, t.api+"/user", "", &me)
	// A workflow's token is an app's, which GitHub does not let ask who it is.
	refused, _ := errors.AsType[*refusal](err)
	isApp := !t.gitLab && refused != nil && refused.status == http.StatusForbidden && refused.isDenial()
	if err != nil && !isApp {
		return nil, err
	}
	const mostPages = 200
	next := t.api + t.list + "?per_page=100"
	for pages := 0; next != ""; pages++ {
		if pages == mostPages {
			return nil, fmt.Errorf("the request has more than %d pages of comments, which is the limit", mostPages)
		}
		var page []note
		if next, err = t.call(ctx, http.MethodGet, next, "", &page); err != nil {
			return nil, err
		}
		for _, n := range page {
			mine := isApp && n.User.Type == "Bot" || me.ID != 0 && (n.User.ID == me.ID || n.Author.ID == me.ID)
			if mine && strings.HasPrefix(n.Body, marker) {
				own = append(own, n)
			}
		}
	}
	return own, nil
}
