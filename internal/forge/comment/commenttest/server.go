// Package commenttest stands in for the comment APIs of GitHub and GitLab, with their paging, limits and errors.
// It serves request 7 of the repository acme/api, which on GitLab is project 42.
package commenttest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"testing"
)

// The tokens that the server knows.
const (
	AppToken      = "app-token"       // a workflow's, which may write
	ReadOnlyToken = "read-only-token" // a workflow's for a fork
	UserToken     = "user-token"      // a person's, or a GitLab project's
)

// Account is a comment's author.
type Account struct {
	ID    int64  `json:"id"`
	Login string `json:"login"`
	Type  string `json:"type"`
}

// The accounts. Stranger and OtherApp have no token.
var (
	App      = Account{1, "github-actions[bot]", "Bot"}
	User     = Account{2, "user", "User"}
	Stranger = Account{3, "stranger", "User"}
	OtherApp = Account{4, "other[bot]", "Bot"}
)

// Fault is the answer to the next request with its method, and with a path that ends in Path.
type Fault struct {
	Method, Path string
	Status       int
	Message      string
	Header       map[string]string
	// Stored makes the server carry out the request despite the error, as happens when a gateway times out.
	Stored bool
}

// Server is a running stand-in. GitHub's API is at URL, and GitLab's under /api/v4.
type Server struct {
	URL string

	mu                   sync.Mutex
	comments             []Comment
	lineComments, drafts []LineComment
	reviews              int
	commit               string
	files                []File
	lastID               int64
	faults               []Fault
}

// Start runs a server until the test ends.
func Start(t testing.TB) *Server {
	const pull, merge = "/repos/acme/api/pulls/7", "/api/v4/projects/42/merge_requests/7"
	s := new(Server)
	routes := map[string]handler{
		"GET /user":                                   s.user,
		"POST /graphql":                               s.viewer,
		"GET /repos/acme/api/issues/7/comments":       s.list,
		"POST /repos/acme/api/issues/7/comments":      s.write,
		"PATCH /repos/acme/api/issues/comments/{id}":  s.write,
		"DELETE /repos/acme/api/issues/comments/{id}": s.write,
		"GET " + pull:                                 s.pullRequest,
		"GET " + pull + "/files":                      s.pullRequestFiles,
		"GET " + pull + "/comments":                   s.reviewComments,
		"POST " + pull + "/reviews":                   s.createReview,
		"PATCH /repos/acme/api/pulls/comments/{id}":   s.editLineComment,

		"GET /api/v4/user":                                  s.user,
		"GET " + merge + "/notes":                           s.list,
		"POST " + merge + "/notes":                          s.write,
		"PUT " + merge + "/notes/{id}":                      s.write,
		"DELETE " + merge + "/notes/{id}":                   s.write,
		"GET " + merge:                                      s.mergeRequest,
		"GET " + merge + "/diffs":                           s.mergeRequestDiffs,
		"GET " + merge + "/discussions":                     s.discussions,
		"PUT " + merge + "/discussions/{thread}":            s.resolve,
		"PUT " + merge + "/discussions/{thread}/notes/{id}": s.editLineComment,
		"GET " + merge + "/draft_notes":                     s.listDrafts,
		"POST " + merge + "/draft_notes":                    s.createDraft,
		"DELETE " + merge + "/draft_notes/{id}":             s.endDrafts,
		"PUT " + merge + "/draft_notes/{id}/publish":        s.endDrafts,
		"POST " + merge + "/draft_notes/bulk_publish":       s.endDrafts,
	}
	mux := http.NewServeMux()
	for pattern, handle := range routes {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			s.mu.Lock()
			defer s.mu.Unlock()
			status, reply := s.serve(w.Header(), r, handle)
			if message, ok := reply.(string); ok {
				reply = problem{Message: message}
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

type problem struct {
	Message string   `json:"message"`
	Errors  []string `json:"errors,omitempty"`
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
	token := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
	by, known := map[string]Account{AppToken: App, ReadOnlyToken: App, UserToken: User}[token]
	switch {
	case !known:
		return http.StatusUnauthorized, "Bad credentials"
	case len(s.faults) > 0 && s.faults[0].Method == r.Method && strings.HasSuffix(r.URL.Path, s.faults[0].Path):
		fault := s.faults[0]
		s.faults = s.faults[1:]
		if fault.Stored {
			handle(header, r, by)
		}
		for name, value := range fault.Header {
			header.Set(name, value)
		}
		return fault.Status, fault.Message
	case token == ReadOnlyToken && r.Method != http.MethodGet && r.URL.Path != "/graphql":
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

// page returns the part of a list that the request asks for, and links to the next.
func page[T any](header http.Header, r *http.Request, all []T) (int, any) {
	size, _ := strconv.Atoi(r.FormValue("per_page"))
	size = min(cmp.Or(size, 20), 100)
	number, _ := strconv.Atoi(r.FormValue("page"))
	number = max(number, 1)
	link := func(number int, relation string) string {
		return fmt.Sprintf(`<http://%s%s?per_page=%d&page=%d>; rel=%q`, r.Host, r.URL.Path, size, number, relation)
	}
	if number*size < len(all) {
		header.Set("Link", link(1, "first")+", "+link(number+1, "next")+", "+link((len(all)+size-1)/size, "last"))
	}
	return http.StatusOK, append([]T{}, all[min((number-1)*size, len(all)):min(number*size, len(all))]...)
}
