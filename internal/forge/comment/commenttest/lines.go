package commenttest

import (
	"encoding/json"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// File is a changed file. Patch has its hunks, from the first @@ on.
type File struct{ Path, OldPath, Patch string }

// LineComment is a comment on lines of the diff.
type LineComment struct {
	Comment
	Path      string `json:"path"`
	StartLine int    `json:"start_line,omitzero"`
	Line      int    `json:"line"`
	InReplyTo int64  `json:"in_reply_to_id,omitzero"`
	Resolved  bool   `json:"-"`
}

// Push gives the request a new latest commit and diff.
func (s *Server) Push(commit string, files ...File) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.commit = commit
	s.files = files
}

// AddLineComment publishes a comment, without checking its lines.
func (s *Server) AddLineComment(by Account, c LineComment) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c.Comment = s.newComment(by, c.Body)
	s.lineComments = append(s.lineComments, c)
}

// LineComments returns the published comments on lines, oldest first.
func (s *Server) LineComments() []LineComment {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.lineComments)
}

// Reviews counts the times that comments on lines were published, each of which notifies people.
func (s *Server) Reviews() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.reviews
}

var hunkHeader = regexp.MustCompile(`^@@ -(\d+)(?:,\d+)? \+(\d+)`)

// findLine returns the hunk that shows a line, counting from 1, or 0 if none does. An added line has no old number.
func (s *Server) findLine(path string, line int) (hunk, oldLine int) {
	i := slices.IndexFunc(s.files, func(f File) bool { return f.Path == path })
	if i < 0 {
		return 0, 0
	}
	var before, after int
	for text := range strings.Lines(s.files[i].Patch) {
		if header := hunkHeader.FindStringSubmatch(text); header != nil {
			hunk++
			before, _ = strconv.Atoi(header[1])
			after, _ = strconv.Atoi(header[2])
			continue
		}
		switch {
		case text[0] == '+' && after == line:
			return hunk, 0
		case text[0] == ' ' && after == line:
			return hunk, before
		}
		if text[0] == ' ' || text[0] == '-' {
			before++
		}
		if text[0] == ' ' || text[0] == '+' {
			after++
		}
	}
	return 0, 0
}

func (s *Server) editLineComment(_ http.Header, r *http.Request, by Account) (int, any) {
	var given Comment
	err := json.NewDecoder(r.Body).Decode(&given)
	i := slices.IndexFunc(s.lineComments, func(c LineComment) bool { return c.isNamedIn(r) })
	switch {
	case i < 0:
		return http.StatusNotFound, "Not Found"
	case *s.lineComments[i].User != by:
		return http.StatusForbidden, "Forbidden"
	case err != nil || !isValidBody(given.Body):
		return http.StatusUnprocessableEntity, "Validation Failed"
	}
	s.lineComments[i].Body = given.Body
	return http.StatusOK, s.lineComments[i]
}
