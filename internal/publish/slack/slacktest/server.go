// Package slacktest is a stand-in for Slack's incoming webhooks and
// chat.postMessage. It enforces the limits that Slack documents; it is not Slack.
package slacktest

import (
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

// What the stand-in accepts.
const (
	Token       = "xoxb-stand-in-token"
	Channel     = "C0REVIEWS"
	WebhookPath = "/services/T0STANDIN/B0STANDIN/hookSecretOfTheStandIn"
)

// Fault is an answer in place of success.
type Fault struct {
	// Status is the HTTP status. chat.postMessage answers 200 and ok:false in place of any 4xx but 429.
	Status int
	// Word is Slack's error word, such as "channel_not_found".
	Word string
	// RetryAfter is in seconds; 0 sends no header.
	RetryAfter int
}

// Server is one workspace with one channel and one webhook to it.
type Server struct {
	// WebhookURL and APIURL are the settings of the same names.
	WebhookURL, APIURL string
	// Mux lets a test add other methods of the API.
	Mux *http.ServeMux

	interval time.Duration

	mu       sync.Mutex
	fault    func(Message) *Fault
	last     time.Time
	messages []Message
	refused  []string
}

// New starts a stand-in on loopback for the length of a test. It answers 429 to
// a post that comes less than interval after the last; Slack's is about a second.
func New(t testing.TB, interval time.Duration) *Server {
	t.Helper()
	s := &Server{interval: interval, Mux: http.NewServeMux()}
	s.Mux.HandleFunc("POST /services/", s.webhook)
	s.Mux.HandleFunc("POST /api/chat.postMessage", s.postMessage)
	server := httptest.NewServer(s.Mux)
	t.Cleanup(server.Close)
	s.WebhookURL = server.URL + WebhookPath
	s.APIURL = server.URL + "/api/"
	return s
}

// Fail has fault decide on each post from now on. A nil fault, or a nil result, lets a post through.
func (s *Server) Fail(fault func(Message) *Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.fault = fault
}

// Messages returns what has been posted, in order.
func (s *Server) Messages() []Message {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.messages)
}

// Refused says why each post that broke a limit or the rate was refused.
func (s *Server) Refused() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.refused)
}

// accept stores a message and returns its number, from 1.
func (s *Server) accept(message Message) (int, *Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.fault != nil {
		if fault := s.fault(message); fault != nil {
			return 0, fault
		}
	}
	if time.Since(s.last) < s.interval {
		s.refused = append(s.refused, "rate_limited")
		return 0, &Fault{Status: http.StatusTooManyRequests, Word: "rate_limited", RetryAfter: 1}
	}
	if word, why := message.check(); word != "" {
		s.refused = append(s.refused, word+": "+why)
		return 0, &Fault{Status: http.StatusBadRequest, Word: word}
	}
	s.last = time.Now()
	s.messages = append(s.messages, message)
	return len(s.messages), nil
}

func (s *Server) webhook(w http.ResponseWriter, r *http.Request) {
	message, err := readMessage(r)
	var fault *Fault
	switch {
	case r.URL.Path != WebhookPath:
		fault = &Fault{Status: http.StatusNotFound, Word: "no_service"}
	case err != nil:
		fault = &Fault{Status: http.StatusBadRequest, Word: "invalid_payload"}
	default:
		_, fault = s.accept(message)
	}
	if fault == nil {
		fault = &Fault{Status: http.StatusOK, Word: "ok"}
	}
	fault.writeHeader(w, fault.Status)
	_, _ = io.WriteString(w, fault.Word)
}

func (s *Server) postMessage(w http.ResponseWriter, r *http.Request) {
	message, err := readMessage(r)
	var number int
	var fault *Fault
	switch {
	case cmp.Or(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "), r.PostFormValue("token")) != Token:
		fault = &Fault{Word: "invalid_auth"}
	case err != nil:
		fault = &Fault{Word: "invalid_blocks_format"}
	case message.Channel != Channel:
		fault = &Fault{Word: "channel_not_found"}
	default:
		number, fault = s.accept(message)
	}
	w.Header().Set("Content-Type", "application/json")
	if fault == nil {
		_ = json.NewEncoder(w).Encode(map[string]any{"ok": true, "channel": Channel, "ts": "1700000000." + strconv.Itoa(number)})
		return
	}
	status := fault.Status
	if status != http.StatusTooManyRequests && status < http.StatusInternalServerError {
		status = http.StatusOK
	}
	fault.writeHeader(w, status)
	_ = json.NewEncoder(w).Encode(map[string]any{"ok": false, "error": fault.Word})
}

func (f Fault) writeHeader(w http.ResponseWriter, status int) {
	if f.RetryAfter > 0 {
		w.Header().Set("Retry-After", strconv.Itoa(f.RetryAfter))
	}
	w.WriteHeader(status)
}
