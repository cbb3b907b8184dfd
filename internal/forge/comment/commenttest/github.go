package commenttest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
)

func (s *Server) viewer(_ http.Header, _ *http.Request, by Account) (int, any) {
	return http.StatusOK, json.RawMessage(fmt.Sprintf(`{"data": {"viewer": {"login": %q}}}`, by.Login))
}

func (s *Server) pullRequest(http.Header, *http.Request, Account) (int, any) {
	return http.StatusOK, json.RawMessage(fmt.Sprintf(`{"number": 7, "head": {"sha": %q}}`, s.commit))
}

func (s *Server) pullRequestFiles(header http.Header, r *http.Request, _ Account) (int, any) {
	type file struct {
		Path    string `json:"filename"`
		OldPath string `json:"previous_filename,omitempty"`
		Patch   string `json:"patch,omitempty"`
	}
	var files []file
	for _, f := range s.files {
		files = append(files, file{f.Path, f.OldPath, strings.TrimSuffix(f.Patch, "\n")})
	}
	return page(header, r, files)
}

func (s *Server) reviewComments(header http.Header, r *http.Request, _ Account) (int, any) {
	return page(header, r, s.lineComments)
}

// createReview stores all of the comments or, if one is wrong, none.
func (s *Server) createReview(_ http.Header, r *http.Request, by Account) (int, any) {
	var review struct {
		Commit   string        `json:"commit_id"`
		Event    string        `json:"event"`
		Body     string        `json:"body"`
		Comments []LineComment `json:"comments"`
	}
	if err := json.NewDecoder(r.Body).Decode(&review); err != nil {
		return http.StatusBadRequest, "Problems parsing JSON"
	}
	var wrong []string
	if review.Event != "COMMENT" || review.Body == "" || review.Commit != s.commit {
		wrong = append(wrong, "The review needs an event, a body and a commit of the pull request")
	}
	for _, c := range review.Comments {
		hunk, _ := s.findLine(c.Path, c.Line)
		startHunk, _ := s.findLine(c.Path, c.StartLine)
		switch {
		case !isValidBody(c.Body):
			wrong = append(wrong, "Body is too long (maximum is 65536 characters)")
		case hunk == 0:
			wrong = append(wrong, "Pull request review thread line must be part of the diff")
		case c.StartLine >= c.Line:
			wrong = append(wrong, "Pull request review thread start line must precede the end line.")
		case c.StartLine != 0 && startHunk != hunk:
			wrong = append(wrong, "Pull request review thread start line must be part of the same hunk as the line.")
		}
	}
	if len(wrong) > 0 {
		return http.StatusUnprocessableEntity, problem{"Unprocessable Entity", wrong}
	}
	for _, c := range review.Comments {
		c.Comment = s.newComment(by, c.Body)
		s.lineComments = append(s.lineComments, c)
	}
	s.reviews++
	return http.StatusOK, s.newComment(by, review.Body)
}
