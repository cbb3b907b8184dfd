package commenttest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
)

type diffRefs struct {
	Base  string `json:"base_sha"`
	Start string `json:"start_sha"`
	Head  string `json:"head_sha"`
}

func (s *Server) refs() diffRefs { return diffRefs{"ba5e", "57a27", s.commit} }

func (s *Server) mergeRequest(http.Header, *http.Request, Account) (int, any) {
	return http.StatusOK, map[string]diffRefs{"diff_refs": s.refs()}
}

func (s *Server) mergeRequestDiffs(header http.Header, r *http.Request, _ Account) (int, any) {
	if size, _ := strconv.Atoi(r.FormValue("per_page")); size > 30 {
		return http.StatusInternalServerError, "500 Internal Server Error"
	}
	type file struct {
		Path    string `json:"new_path"`
		OldPath string `json:"old_path"`
		Patch   string `json:"diff"`
	}
	var files []file
	for _, f := range s.files {
		files = append(files, file{f.Path, cmp.Or(f.OldPath, f.Path), f.Patch})
	}
	return page(header, r, files)
}

func discussionOf(c LineComment) string { return fmt.Sprintf("%040x", cmp.Or(c.InReplyTo, c.ID)) }

func (s *Server) discussions(header http.Header, r *http.Request, _ Account) (int, any) {
	type discussion struct {
		ID    string    `json:"id"`
		Notes []Comment `json:"notes"`
	}
	var all []discussion
	for _, c := range s.comments {
		all = append(all, discussion{discussionOf(LineComment{Comment: c}), []Comment{c.onGitLab()}})
	}
	for _, c := range s.lineComments {
		i := slices.IndexFunc(all, func(d discussion) bool { return d.ID == discussionOf(c) })
		if i < 0 {
			i = len(all)
			all = append(all, discussion{ID: discussionOf(c)})
		}
		all[i].Notes = append(all[i].Notes, c.onGitLab())
	}
	return page(header, r, all)
}

func (s *Server) resolve(_ http.Header, r *http.Request, _ Account) (int, any) {
	var given struct {
		Resolved *bool `json:"resolved"`
	}
	if err := json.NewDecoder(r.Body).Decode(&given); err != nil || given.Resolved == nil {
		return http.StatusBadRequest, "resolved is missing"
	}
	i := slices.IndexFunc(s.lineComments, func(c LineComment) bool { return discussionOf(c) == r.PathValue("thread") })
	if i < 0 {
		return http.StatusNotFound, "404 Discussion Not Found"
	}
	s.lineComments[i].Resolved = *given.Resolved
	return http.StatusOK, s.lineComments[i].onGitLab()
}

type draftNote struct {
	ID   int64  `json:"id"`
	Note string `json:"note"`
}

// AddDraft gives an account a comment on a line that it has not published.
func (s *Server) AddDraft(by Account, c LineComment) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c.Comment = s.newComment(by, c.Body)
	s.drafts = append(s.drafts, c)
}

func (s *Server) listDrafts(_ http.Header, _ *http.Request, by Account) (int, any) {
	own := []draftNote{}
	for _, d := range s.drafts {
		if *d.User == by {
			own = append(own, draftNote{d.ID, d.Body})
		}
	}
	return http.StatusOK, own
}

// createDraft accepts a draft even if its position is wrong, as GitLab does. Such a draft is lost when it is published.
func (s *Server) createDraft(_ http.Header, r *http.Request, by Account) (int, any) {
	var given struct {
		Note     string `json:"note"`
		Position struct {
			diffRefs
			Type    string `json:"position_type"`
			Path    string `json:"new_path"`
			OldPath string `json:"old_path"`
			Line    int    `json:"new_line"`
			OldLine int    `json:"old_line"`
		} `json:"position"`
	}
	err := json.NewDecoder(r.Body).Decode(&given)
	at := given.Position
	if err != nil || given.Note == "" || at.Type != "text" || at.diffRefs != s.refs() {
		return http.StatusBadRequest, "400 Bad request - the note or its position is incomplete"
	}
	draft := LineComment{Comment: s.newComment(by, given.Note)}
	hunk, oldLine := s.findLine(at.Path, at.Line)
	named := slices.ContainsFunc(s.files, func(f File) bool { return f.Path == at.Path && cmp.Or(f.OldPath, f.Path) == at.OldPath })
	if named && hunk != 0 && oldLine == at.OldLine {
		draft.Path = at.Path
		draft.Line = at.Line
	}
	s.drafts = append(s.drafts, draft)
	return http.StatusCreated, draftNote{draft.ID, draft.Body}
}

// endDrafts deletes or publishes the draft that the request names, or publishes all of the account's.
func (s *Server) endDrafts(_ http.Header, r *http.Request, by Account) (int, any) {
	var kept []LineComment
	for _, d := range s.drafts {
		switch {
		case *d.User != by || r.Method != http.MethodPost && !d.isNamedIn(r):
			kept = append(kept, d)
		case r.Method != http.MethodDelete && d.Path != "":
			s.lineComments = append(s.lineComments, d)
		}
	}
	s.drafts = kept
	if r.Method != http.MethodDelete {
		s.reviews++
	}
	return http.StatusNoContent, nil
}
