package comment

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"strconv"
	"strings"

	"github.com/gavel/gavel/events/wording"
	"github.com/gavel/gavel/internal/forge/review"
	"github.com/gavel/gavel/internal/lib/lists"
)

type gitHubPullRequest struct {
	Number int `json:"number"`
	Head   struct {
		SHA  string `json:"sha"`
		Repo struct {
			FullName string `json:"full_name"`
		} `json:"repo"`
	} `json:"head"`
}

// gitHubEvent is the part of a workflow's event that says which pull request it is for.
type gitHubEvent struct {
	PullRequest gitHubPullRequest `json:"pull_request"`
	Issue       struct {
		Number      int       `json:"number"`
		PullRequest *struct{} `json:"pull_request"`
	} `json:"issue"`
}

func readGitHubEvent(getenv func(string) string) (event gitHubEvent, err error) {
	path := getenv("GITHUB_EVENT_PATH")
	if path == "" {
		return event, nil
	}
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, &event)
	}
	return event, err
}

func (r *Request) findOnGitHub(getenv func(string) string, number int) error {
	event, err := readGitHubEvent(getenv)
	if err != nil {
		return fmt.Errorf("cannot read GITHUB_EVENT_PATH: %w", err)
	}
	number = cmp.Or(number, event.PullRequest.Number)
	if number == 0 && event.Issue.PullRequest != nil {
		number = event.Issue.Number
	}
	if number == 0 {
		return ErrNoRequest
	}
	if number == event.PullRequest.Number {
		r.commit = event.PullRequest.Head.SHA
	}
	repository := getenv("GITHUB_REPOSITORY")
	r.api = strings.TrimRight(cmp.Or(getenv("GITHUB_API_URL"), "https://api.github.com"), "/")
	r.graphQL = getenv("GITHUB_GRAPHQL_URL")
	r.address = fmt.Sprintf("%s/repos/%s/pulls/%d", r.api, repository, number)
	r.comments = fmt.Sprintf("%s/repos/%s/issues/%d/comments", r.api, repository, number)
	r.comment = fmt.Sprintf("%s/repos/%s/issues/comments/", r.api, repository)
	r.editMethod = http.MethodPatch
	r.token = strings.TrimSpace(cmp.Or(getenv("GITHUB_TOKEN"), getenv("GH_TOKEN")))
	r.tokenHelp = `set GITHUB_TOKEN, and give the job the permission "pull-requests: write"`
	r.fork = event.PullRequest.Number != 0 && !strings.EqualFold(event.PullRequest.Head.Repo.FullName, repository)
	r.run, _ = strconv.ParseUint(getenv("GITHUB_RUN_ID"), 10, 64)
	return nil
}

// gitHubAppName returns the name of the token's app, or "" if the job does not say where the GraphQL API is.
func (r *Request) gitHubAppName(ctx context.Context) (string, error) {
	if r.graphQL == "" {
		return "", nil
	}
	query := struct {
		Query string `json:"query"`
	}{"{viewer{login}}"}
	var reply struct {
		Data struct {
			Viewer account `json:"viewer"`
		} `json:"data"`
	}
	err := r.call(ctx, http.MethodPost, r.graphQL, query, &reply)
	return reply.Data.Viewer.Login, err
}

// gitHub is GitHub's API for pull request reviews.
type gitHub struct{ *Request }

func (g gitHub) head(ctx context.Context) (string, error) {
	var pull gitHubPullRequest
	err := g.call(ctx, http.MethodGet, g.address, nil, &pull)
	return pull.Head.SHA, err
}

func (g gitHub) files(ctx context.Context) ([]review.File, error) {
	type file struct {
		Path    string `json:"filename"`
		OldPath string `json:"previous_filename"`
		Patch   string `json:"patch"`
	}
	all, err := list[file](ctx, g.Request, g.address+"/files?per_page=100", nil)
	return lists.Map(all, func(f file) review.File { return review.File(f) }), err
}

func (g gitHub) posted(ctx context.Context) ([]review.Posted, error) {
	type lineComment struct {
		note
		InReplyTo int64 `json:"in_reply_to_id"`
	}
	own, err := list(ctx, g.Request, g.address+"/comments?per_page=100", func(c lineComment) bool { return c.InReplyTo == 0 && g.self.wrote(c.note) })
	return lists.Map(own, func(c lineComment) review.Posted { return review.Posted{ID: c.ID, Body: c.Body} }), err
}

func (g gitHub) post(ctx context.Context, _, commit string, comments []review.Comment) error {
	type lineComment struct {
		commentText
		Path      string `json:"path"`
		Line      int    `json:"line"`
		Side      string `json:"side"`
		StartLine int    `json:"start_line,omitzero"`
		StartSide string `json:"start_side,omitempty"`
	}
	// Post as a comment, not as a request for changes, which would still block after the findings are fixed. The job's status is the gate.
	body := struct {
		Commit   string        `json:"commit_id"`
		Event    string        `json:"event"`
		Body     string        `json:"body"`
		Comments []lineComment `json:"comments"`
	}{Commit: commit, Event: "COMMENT", Body: wording.Count(len(comments), "new finding") + " on the changed lines. The summary comment lists all findings."}
	for _, c := range comments {
		next := lineComment{commentText: g.commentText(c.Body), Path: c.Path, Line: c.Line, Side: "RIGHT", StartLine: c.StartLine}
		if c.StartLine != 0 {
			next.StartSide = next.Side
		}
		body.Comments = append(body.Comments, next)
	}
	return g.call(ctx, http.MethodPost, g.address+"/reviews", body, nil)
}

func (g gitHub) edit(ctx context.Context, edit review.Edit) error {
	pulls := g.address[:strings.LastIndexByte(g.address, '/')]
	return g.call(ctx, http.MethodPatch, fmt.Sprint(pulls, "/comments/", edit.ID), g.commentText(edit.Body), nil)
}
