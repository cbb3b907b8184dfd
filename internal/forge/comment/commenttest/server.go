// Package commenttest stands in for the comment APIs of GitHub and GitLab, with their paging, limits and errors.
package commenttest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"unicode/utf8"
)

// The tokens that the server knows.
const (
	AppToken      = "app-token"       // a workflow's, which may write
	ReadOnlyToken = "read-only-token" // a workflow's for a fork
	UserToken     = "user-token"      // a person's, or a GitLab project's
)

// Account is a comment's author.
type Account struct {
	ID   int64  `json:"id"`
	Type string `json:"type"`
}

// The accounts. Stranger has no token.
var (
	App      = Account{1, "Bot"}
	User     = Account{2, "User"}
	Stranger = Account{3, "User"}
)

// Comment is one comment on request 7 of the repository acme/api, which on GitLab is project 42.
type Comment struct {
	ID     int64    `json:"id"`
	Body   string   `json:"body"`
	User   *Account `json:"user,omitempty"`
	Author *Account `json:"author,omitempty"`
}

// Fault is the answer to the next request with its method.
type Fault struct {
	Method  string
	Status  int
	Message string
	Header  map[string]string
	// Stored carries the request out all the same, as when a gateway gives up on it.
	Stored bool
}

// Server is a running stand-in. GitHub's API is at URL, and GitLab's under /api/v4.
type Server struct {
	URL string

	mu       sync.Mutex
	comments []Comment
	lastID   int64
	faults   []Fault
}

// Start runs a server until the test ends.
func Start(t testing.TB) *Server {
	s, mux := new(Server), http.NewServeMux()
	const notes = "/api/v4/projects/42/merge_requests/7/notes"
	for pattern, handle := range map[string]handler{
		"GET /user": s.user, "GET /api/v4/user": s.user,
		"GET /repos/acme/api/issues/7/comments": s.list, "GET " + notes: s.list,
		"POST /repos/acme/api/issues/7/comments": s.write, "POST " + notes: s.write,
		"PATCH /repos/acme/api/issues/comments/{id}": s.write, "PUT " + notes + "/{id}": s.write,
		"DELETE /repos/acme/api/issues/comments/{id}": s.write, "DELETE " + notes + "/{id}": s.write,
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			status, reply := s.serve(w.Header(), r, handle)
			if message, ok := reply.(string); ok {
				reply = map[string]string{"message": message}
			}
			w.WriteHeader(status)
			_ = json.NewEncoder(w).Encode(reply)
		})
	}
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

// Add puts a comment on the request.
func (s *Server) Add(by Account, body string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.add(by, body)
}

func (s *Server) add(by Account, body string) Comment {
	s.lastID++
	s.comments = append(s.comments, Comment{ID: s.lastID, Body: body, User: &by})
	return s.comments[len(s.comments)-1]
}

// Comments returns the request's comments, oldest first.
func (s *Server) Comments() []Comment {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.comments)
}

// Fail queues faults.
func (s *Server) Fail(faults ...Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults = append(s.faults, faults...)
}

// handler returns a status, and a value or an error's message.
type handler func(header http.Header, r *http.Request, by Account) (int, any)

func (s *Server) serve(header http.Header, r *http.Request, handle handler) (int, any) {
	s.mu.Lock()
	defer s.mu.Unlock()
	token := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
	by, known := map[string]Account{AppToken: App, ReadOnlyToken: App, UserToken: User}[token]
	switch {
	case !known:
		return http.StatusUnauthorized, "Bad credentials"
	case len(s.faults) > 0 && s.faults[0].Method == r.Method:
		fault := s.faults[0]
		if s.faults = s.faults[1:]; fault.Stored {
			handle(header, r, by)
		}
		for name, value := range fault.Header {
			header.Set(name, value)
		}
		return fault.Status, fault.Message
	case token == ReadOnlyToken && r.Method != http.MethodGet:
		return http.StatusForbidden, "Resource not accessible by integration"
	}
	return handle(header, r, by)
}

func (s *Server) user(_ http.Header, _ *http.Request, by Account) (int, any) {
	if by == App {
		return http.StatusForbidden, "Resource not accessible by integration"
	}
	return http.StatusOK, by
}

func (s *Server) list(header http.Header, r *http.Request, _ Account) (int, any) {
	all := append([]Comment{}, s.comments...)
	if strings.HasPrefix(r.URL.Path, "/api/v4/") {
		slices.Reverse(all)
		for i := range all {
			all[i].User, all[i].Author = nil, all[i].User
		}
	}
	size, _ := strconv.Atoi(r.FormValue("per_page"))
	page, _ := strconv.Atoi(r.FormValue("page"))
	size, page = min(cmp.Or(size, 30), 100), max(page, 1)
	link := func(page int, relation string) string {
		return fmt.Sprintf(`<http://%s%s?per_page=%d&page=%d>; rel=%q`, r.Host, r.URL.Path, size, page, relation)
	}
	if page*size < len(all) {
		header.Set("Link", link(1, "first")+", "+link(page+1, "next")+", "+link((len(all)+size-1)/size, "last"))
	}
	return http.StatusOK, all[min((page-1)*size, len(all)):min(page*size, len(all))]
}

func (s *Server) write(_ http.Header, r *http.Request, by Account) (int, any) {
	var given Comment
	i := slices.IndexFunc(s.comments, func(c Comment) bool { return strconv.FormatInt(c.ID, 10) == r.PathValue("id") })
	switch {
	case i < 0 && r.Method != http.MethodPost:
		return http.StatusNotFound, "Not Found"
	case r.Method == http.MethodDelete:
		s.comments = slices.Delete(s.comments, i, i+1)
		return http.StatusNoContent, nil
	case json.NewDecoder(r.Body).Decode(&given) != nil:
		return http.StatusBadRequest, "Problems parsing JSON"
	case given.Body == "" || utf8.RuneCountInString(given.Body) > 65_536:
		return http.StatusUnprocessableEntity, "Validation Failed"
	case i < 0:
		return http.StatusCreated, s.add(by, given.Body)
	}
	s.comments[i].Body = given.Body
	return http.StatusOK, s.comments[i]
}
