package commenttest

import (
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Comment is a general comment, on no line.
type Comment struct {
	ID     int64    `json:"id"`
	Body   string   `json:"body"`
	User   *Account `json:"user,omitempty"`
	Author *Account `json:"author,omitempty"`
}

func (c Comment) isNamedIn(r *http.Request) bool {
	return strconv.FormatInt(c.ID, 10) == r.PathValue("id")
}

// onGitLab returns the comment as GitLab lists it, with "author" in place of "user".
func (c Comment) onGitLab() Comment { return Comment{ID: c.ID, Body: c.Body, Author: c.User} }

func isValidBody(body string) bool { return body != "" && utf8.RuneCountInString(body) <= 65_536 }

// Add puts a comment on the request.
func (s *Server) Add(by Account, body string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.comments = append(s.comments, s.newComment(by, body))
}

func (s *Server) newComment(by Account, body string) Comment {
	s.lastID++
	return Comment{ID: s.lastID, Body: body, User: &by}
}

// Comments returns the request's general comments, oldest first.
func (s *Server) Comments() []Comment {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.comments)
}

func (s *Server) list(header http.Header, r *http.Request, _ Account) (int, any) {
	if !strings.HasPrefix(r.URL.Path, "/api/v4/") {
		return page(header, r, s.comments)
	}
	var notes []Comment
	for _, c := range slices.Backward(s.comments) {
		notes = append(notes, c.onGitLab())
	}
	return page(header, r, notes)
}

func (s *Server) write(_ http.Header, r *http.Request, by Account) (int, any) {
	var given Comment
	err := json.NewDecoder(r.Body).Decode(&given)
	i := slices.IndexFunc(s.comments, func(c Comment) bool { return c.isNamedIn(r) })
	switch {
	case i < 0 && r.Method != http.MethodPost:
		return http.StatusNotFound, "Not Found"
	case r.Method == http.MethodDelete:
		s.comments = slices.Delete(s.comments, i, i+1)
		return http.StatusNoContent, nil
	case err != nil:
		return http.StatusBadRequest, "Problems parsing JSON"
	case !isValidBody(given.Body):
		return http.StatusUnprocessableEntity, "Validation Failed"
	case i < 0:
		created := s.newComment(by, given.Body)
		s.comments = append(s.comments, created)
		return http.StatusCreated, created
	}
	s.comments[i].Body = given.Body
	return http.StatusOK, s.comments[i]
}
