// Package comment keeps one comment on a GitHub pull request or a GitLab merge request up to date.
package comment

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/gavel/gavel/internal/lib/retry"
)

// The reasons for which a job has no comment to write. Neither is a mistake in its set-up.
var (
	ErrNoRequest = errors.New("this job is not for a pull request or a merge request")
	ErrFork      = errors.New("a job for a fork has no token that may write")
)

// Thread is the comments of one pull request or merge request.
type Thread struct {
	api, token string
	// list is the path of the comments, and item that of one comment without its id.
	list, item string
	// edit is the method that changes a comment.
	edit string
	// mend says how to get a token that may write.
	mend         string
	gitLab, fork bool
	// run grows from each workflow run or pipeline to the next.
	run uint64

	now   func() time.Time
	pause func(context.Context, time.Duration) error
}

// Find returns the thread that a CI job is for, from the variables that GitHub
// Actions or GitLab CI sets. A number above 0 names another request of the same project.
func Find(getenv func(string) string, number int) (*Thread, error) {
	t := &Thread{now: time.Now, pause: retry.Sleep}
	err := ErrNoRequest
	switch {
	case getenv("GITHUB_REPOSITORY") != "":
		err = t.onGitHub(getenv, number)
	case getenv("CI_API_V4_URL") != "":
		err = t.onGitLab(getenv, number)
	case number > 0:
		err = errors.New("there is no project to find the request in; set GITHUB_REPOSITORY, or CI_API_V4_URL and CI_PROJECT_ID")
	}
	switch {
	case err != nil:
		return nil, err
	case t.token == "" && t.fork:
		return nil, ErrFork
	case t.token == "":
		return nil, fmt.Errorf("there is no token; %s", t.mend)
	}
	t.api = strings.TrimRight(t.api, "/")
	return t, nil
}

// gitHubEvent is the part of a workflow's event that says which pull request it is for.
type gitHubEvent struct {
	PullRequest struct {
		Number int `json:"number"`
		Head   struct {
			Repo struct {
				FullName string `json:"full_name"`
			} `json:"repo"`
		} `json:"head"`
	} `json:"pull_request"`
	Issue struct {
		Number      int       `json:"number"`
		PullRequest *struct{} `json:"pull_request"`
	} `json:"issue"`
}

func (t *Thread) onGitHub(getenv func(string) string, number int) error {
	var event gitHubEvent
	if path := getenv("GITHUB_EVENT_PATH"); path != "" {
		data, err := os.ReadFile(path)
		if err == nil {
			err = json.Unmarshal(data, &event)
		}
		if err != nil {
			return fmt.Errorf("cannot read GITHUB_EVENT_PATH: %w", err)
		}
	}
	if number = cmp.Or(number, event.PullRequest.Number); number == 0 && event.Issue.PullRequest != nil {
		number = event.Issue.Number
	}
	if number == 0 {
		return ErrNoRequest
	}
	repository := getenv("GITHUB_REPOSITORY")
	t.api = cmp.Or(getenv("GITHUB_API_URL"), "https://api.github.com")
	t.token = strings.TrimSpace(cmp.Or(getenv("GITHUB_TOKEN"), getenv("GH_TOKEN")))
	t.list, t.item = fmt.Sprintf("/repos/%s/issues/%d/comments", repository, number), "/repos/"+repository+"/issues/comments/"
	t.edit, t.mend = http.MethodPatch, `set GITHUB_TOKEN, and give the job the permission "pull-requests: write"`
	t.fork = event.PullRequest.Number != 0 && !strings.EqualFold(event.PullRequest.Head.Repo.FullName, repository)
	t.run, _ = strconv.ParseUint(getenv("GITHUB_RUN_ID"), 10, 64) // none counts as no order
	return nil
}

func (t *Thread) onGitLab(getenv func(string) string, number int) error {
	if number == 0 {
		number, _ = strconv.Atoi(getenv("CI_MERGE_REQUEST_IID"))
	}
	if number == 0 {
		return ErrNoRequest
	}
	project := cmp.Or(getenv("CI_MERGE_REQUEST_PROJECT_ID"), getenv("CI_PROJECT_ID"))
	t.api, t.token, t.gitLab = getenv("CI_API_V4_URL"), strings.TrimSpace(getenv("GITLAB_TOKEN")), true
	t.list = fmt.Sprintf("/projects/%s/merge_requests/%d/notes", url.PathEscape(project), number)
	t.item, t.edit = t.list+"/", http.MethodPut
	t.mend = `set GITLAB_TOKEN to an access token with the scope "api"; CI_JOB_TOKEN may not write notes`
	t.fork = cmp.Or(getenv("CI_MERGE_REQUEST_SOURCE_PROJECT_ID"), project) != project
	t.run, _ = strconv.ParseUint(getenv("CI_PIPELINE_ID"), 10, 64)
	return nil
}
