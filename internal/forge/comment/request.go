// Package comment writes a gate's results on a GitHub pull request or a GitLab merge request:
// one summary comment that it keeps up to date, and a review with comments on the lines.
package comment

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v7"

	"github.com/gavel/gavel/events"
)

// These errors mean that the job has nowhere to comment. Neither means that the job is set up wrongly.
var (
	ErrNoRequest = errors.New("this job is not for a pull request or a merge request")
	ErrFork      = errors.New("a job for a fork has no token that may write")
)

// Request is one pull request or merge request.
type Request struct {
	token string
	// tokenHelp says how to get a token that may write.
	tokenHelp    string
	gitLab, fork bool
	// api is the API's root URL. address is the URL of this request in the API. graphQL is set only on GitHub.
	api, address, graphQL string
	// comments is the URL that lists the request's general comments. comment, followed by an id, is the URL of one comment.
	comments, comment string
	// editMethod is the HTTP method that changes a comment.
	editMethod string
	// commit is the request's commit that the job is for, if that is known.
	commit string
	// run is the id of the workflow run or pipeline, or 0 if unknown. A later run has a higher one.
	run uint64
	// self is the token's account, once it is known.
	self *account

	// Tests replace now and pauses, so that they need not wait.
	now    func() time.Time
	pauses func(backoff.BackOff) backoff.BackOff
}

// Find returns the request that a CI job is for, from the variables that GitHub
// Actions or GitLab CI sets. A number above 0 names another request of the same project.
func Find(getenv func(string) string, number int) (*Request, error) {
	r := &Request{now: time.Now, pauses: func(b backoff.BackOff) backoff.BackOff { return b }}
	err := ErrNoRequest
	switch {
	case getenv("GITHUB_REPOSITORY") != "":
		err = r.findOnGitHub(getenv, number)
	case getenv("CI_API_V4_URL") != "":
		err = r.findOnGitLab(getenv, number)
	case number > 0:
		err = errors.New("there is no project to find the request in; set GITHUB_REPOSITORY, or CI_API_V4_URL and CI_PROJECT_ID")
	}
	switch {
	case err != nil:
		return nil, err
	case r.token == "" && r.fork:
		return nil, ErrFork
	case r.token == "":
		return nil, fmt.Errorf("there is no token; %s", r.tokenHelp)
	}
	return r, nil
}

// Links returns a function that links lines of a file at the job's commit, or nil outside a CI job.
// It needs no token. A path outside the repository gets no link.
func Links(getenv func(string) string) func(path string, line, endLine int) string {
	var files, commit, lines string
	switch {
	case getenv("GITHUB_REPOSITORY") != "":
		event, _ := readGitHubEvent(getenv) // Find reports an event that cannot be read
		files = cmp.Or(getenv("GITHUB_SERVER_URL"), "https://github.com") + "/" + getenv("GITHUB_REPOSITORY") + "/blob/"
		commit = cmp.Or(event.PullRequest.Head.SHA, getenv("GITHUB_SHA"))
		lines = "#L%d-L%d"
	case getenv("CI_PROJECT_URL") != "":
		files = getenv("CI_PROJECT_URL") + "/-/blob/"
		commit = gitLabCommit(getenv)
		lines = "#L%d-%d"
	}
	if commit == "" {
		return nil
	}
	return func(path string, line, endLine int) string {
		path = events.CleanPath(path)
		parts := strings.Split(path, "/")
		if parts[0] == "" || parts[0] == ".." || strings.HasSuffix(parts[0], ":") {
			return ""
		}
		for i, part := range parts {
			parts[i] = url.PathEscape(part)
		}
		link := files + commit + "/" + strings.Join(parts, "/")
		if line < 1 {
			return link
		}
		// Without this, the server renders a Markdown file and ignores the line.
		if strings.HasSuffix(strings.ToLower(path), ".md") {
			link += "?plain=1"
		}
		if endLine > line {
			return link + fmt.Sprintf(lines, line, endLine)
		}
		return link + fmt.Sprintf("#L%d", line)
	}
}
