package comment

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/gavel/gavel/internal/forge/review"
	"github.com/gavel/gavel/internal/lib/lists"
)

func (r *Request) findOnGitLab(getenv func(string) string, number int) error {
	own, _ := strconv.Atoi(getenv("CI_MERGE_REQUEST_IID"))
	number = cmp.Or(number, own)
	if number == 0 {
		return ErrNoRequest
	}
	if number == own {
		r.commit = gitLabCommit(getenv)
	}
	project := cmp.Or(getenv("CI_MERGE_REQUEST_PROJECT_ID"), getenv("CI_PROJECT_ID"))
	r.gitLab = true
	r.api = strings.TrimRight(getenv("CI_API_V4_URL"), "/")
	r.address = fmt.Sprintf("%s/projects/%s/merge_requests/%d", r.api, url.PathEscape(project), number)
	r.comments = r.address + "/notes"
	r.comment = r.address + "/notes/"
	r.editMethod = http.MethodPut
	r.token = strings.TrimSpace(getenv("GITLAB_TOKEN"))
	r.tokenHelp = `set GITLAB_TOKEN to an access token with the scope "api", in a variable that is not protected; CI_JOB_TOKEN may not write comments`
	r.fork = cmp.Or(getenv("CI_MERGE_REQUEST_SOURCE_PROJECT_ID"), project) != project
	r.run, _ = strconv.ParseUint(getenv("CI_PIPELINE_ID"), 10, 64)
	return nil
}

// gitLabCommit returns the source branch's commit. In a merged results pipeline, CI_COMMIT_SHA is a merge commit instead.
func gitLabCommit(getenv func(string) string) string {
	return cmp.Or(getenv("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA"), getenv("CI_COMMIT_SHA"))
}

// gitLab is GitLab's API for draft notes and discussions.
type gitLab struct {
	*Request
	// refs is set by head.
	refs diffRefs
}

type diffRefs struct {
	Base  string `json:"base_sha"`
	Start string `json:"start_sha"`
	Head  string `json:"head_sha"`
}

func (g *gitLab) head(ctx context.Context) (string, error) {
	var request struct {
		Refs diffRefs `json:"diff_refs"`
	}
	err := g.call(ctx, http.MethodGet, g.address, nil, &request)
	g.refs = request.Refs
	return g.refs.Head, err
}

func (g *gitLab) files(ctx context.Context) ([]review.File, error) {
	type file struct {
		Path    string `json:"new_path"`
		OldPath string `json:"old_path"`
		Patch   string `json:"diff"`
	}
	// Some versions answer 500 when asked for more than 30 to a page.
	all, err := list[file](ctx, g.Request, g.address+"/diffs?per_page=30", nil)
	return lists.Map(all, func(f file) review.File { return review.File(f) }), err
}

func (g *gitLab) posted(ctx context.Context) ([]review.Posted, error) {
	type discussion struct {
		ID    string `json:"id"`
		Notes []note `json:"notes"`
	}
	own, err := list(ctx, g.Request, g.address+"/discussions?per_page=100", func(d discussion) bool { return len(d.Notes) > 0 && g.self.wrote(d.Notes[0]) })
	return lists.Map(own, func(d discussion) review.Posted {
		return review.Posted{ID: d.Notes[0].ID, Discussion: d.ID, Body: d.Notes[0].Body}
	}), err
}

type draft struct {
	ID       int64    `json:"id,omitzero"`
	Note     string   `json:"note"`
	Position position `json:"position"`
}

// position names an added line by its new number alone, and an unchanged line by both of its numbers.
type position struct {
	diffRefs
	Type    string `json:"position_type"`
	Path    string `json:"new_path"`
	OldPath string `json:"old_path"`
	Line    int    `json:"new_line"`
	OldLine int    `json:"old_line,omitzero"`
}

func (g *gitLab) post(ctx context.Context, key, _ string, comments []review.Comment) error {
	drafts := g.address + "/draft_notes"
	hasOthers, err := g.deleteOwnDrafts(ctx, drafts, key)
	if err != nil {
		return err
	}
	for _, c := range comments {
		next := draft{Note: g.commentText(c.Body).Body, Position: position{g.refs, "text", c.Path, c.OldPath, c.Line, c.OldLine}}
		var stored draft
		if err := g.call(ctx, http.MethodPost, drafts, next, &stored); err != nil {
			return err
		}
		if !hasOthers {
			continue
		}
		// Publish this draft by itself. A bulk publish would also publish the unfinished drafts of the token's owner.
		if err := g.call(ctx, http.MethodPut, fmt.Sprint(drafts, "/", stored.ID, "/publish"), nil, nil); err != nil {
			return err
		}
	}
	if hasOthers {
		return nil
	}
	return g.call(ctx, http.MethodPost, drafts+"/bulk_publish", nil, nil)
}

// deleteOwnDrafts removes what an interrupted attempt has left, and reports whether the account has other drafts.
func (g *gitLab) deleteOwnDrafts(ctx context.Context, drafts, key string) (hasOthers bool, err error) {
	all, err := list[draft](ctx, g.Request, drafts, nil)
	for _, d := range all {
		if !strings.HasPrefix(d.Note, review.Prefix(key)) {
			hasOthers = true
			continue
		}
		if err := unlessGone(g.call(ctx, http.MethodDelete, fmt.Sprint(drafts, "/", d.ID), nil, nil)); err != nil {
			return false, err
		}
	}
	return hasOthers, err
}

// edit resolves or reopens the discussion, and then writes the text. The text comes last,
// because its marker tells a later attempt that nothing is left to do.
func (g *gitLab) edit(ctx context.Context, edit review.Edit) error {
	discussion := g.address + "/discussions/" + url.PathEscape(edit.Discussion)
	state := struct {
		Resolved bool `json:"resolved"`
	}{edit.Fixed}
	err := g.call(ctx, http.MethodPut, discussion, state, nil)
	// A reporter's token may comment but not resolve.
	if err != nil && !hasStatus(err, http.StatusForbidden) {
		return err
	}
	return g.call(ctx, http.MethodPut, fmt.Sprint(discussion, "/notes/", edit.ID), g.commentText(edit.Body), nil)
}
