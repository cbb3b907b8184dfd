// Package standin is a loopback server for tests that replies as Anthropic's
// Messages API and OpenAI's Chat Completions API are documented to.
package standin

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"sync"
	"testing"
)

// Key is the only API key that the server takes.
const Key = "standin-key"

// The two APIs, as indexes of a Reply.
const (
	anthropic = iota
	openAI
)

// Reply is one scripted reply, in the words of both APIs.
type Reply [2]response

// response is one API's form of a reply. If its status is 0, the server never answers.
type response struct {
	status int
	body   string
}

// Text is a complete reply.
func Text(text string) Reply { return Stopped(text, "end_turn", "stop") }

// CutOff is a reply that reached the token limit.
func CutOff(text string) Reply { return Stopped(text, "max_tokens", "length") }

// Stopped is a reply that ended with Anthropic's stop_reason, or OpenAI's finish_reason.
func Stopped(text, stopReason, finishReason string) Reply {
	return Reply{message(`{"type":"text","text":`+quote(text)+`}`, stopReason, "null"), completion(quote(text), "null", finishReason)}
}

// Refusal is a model's refusal, which both APIs send with status 200.
func Refusal(why string) Reply {
	return Reply{message("", "refusal", `{"type":"refusal","category":"cyber","explanation":`+quote(why)+`}`), completion("null", quote(why), "stop")}
}

// RateLimited is a 429 with Retry-After.
func RateLimited() Reply { return failure(429, 429, "rate_limit_error", "Rate limit reached") }

// Overloaded is Anthropic's 529 and OpenAI's 503.
func Overloaded() Reply { return failure(529, 503, "overloaded_error", "Overloaded") }

// Silence holds the request until the client gives up.
func Silence() Reply { return Reply{} }

func message(blocks, stopReason, stopDetails string) response {
	return response{200, fmt.Sprintf(`{"id":"msg_1","type":"message","role":"assistant","model":"m","content":[%s],`+
		`"stop_reason":%q,"stop_details":%s,"stop_sequence":null,"usage":{"input_tokens":9,"output_tokens":9}}`, blocks, stopReason, stopDetails)}
}

func completion(content, refusal, finishReason string) response {
	return response{200, fmt.Sprintf(`{"id":"chatcmpl-1","object":"chat.completion","created":1,"model":"m","choices":[{"index":0,`+
		`"message":{"role":"assistant","content":%s,"refusal":%s},"finish_reason":%q}]}`, content, refusal, finishReason)}
}

func failure(anthropicStatus, openAIStatus int, kind, message string) Reply {
	return Reply{
		{anthropicStatus, fmt.Sprintf(`{"type":"error","error":{"type":%q,"message":%q},"request_id":"req_1"}`, kind, message)},
		{openAIStatus, fmt.Sprintf(`{"error":{"message":%q,"type":%q,"param":null,"code":null}}`, message, kind)},
	}
}

func quote(text string) string {
	quoted, _ := json.Marshal(text) //nolint:errchkjson // A string always marshals.
	return string(quoted)
}

// Server gives its replies in order, and then repeats the last.
type Server struct {
	// Anthropic and OpenAI are the base URLs.
	Anthropic, OpenAI string

	replies  []Reply
	mu       sync.Mutex
	requests []string
}

// Start returns a server that stops with the test.
func Start(t testing.TB, replies ...Reply) *Server {
	s := &Server{replies: replies}
	mux := http.NewServeMux()
	for route, api := range map[string]int{"/v1/messages": anthropic, "/v1/chat/completions": openAI, "/{server}/v1/chat/completions": openAI} {
		mux.HandleFunc("POST "+route, func(w http.ResponseWriter, r *http.Request) { s.reply(w, r, api) })
	}
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	s.Anthropic = server.URL
	s.OpenAI = server.URL + "/v1"
	return s
}

// Compatible returns the base URL at which the server behaves like
// "azure", "deepseek", "gemini", "mistral", "ollama" or "openrouter".
func (s *Server) Compatible(server string) string { return s.Anthropic + "/" + server + "/v1" }

// Requests returns the body of each request so far.
func (s *Server) Requests() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

func (s *Server) reply(w http.ResponseWriter, r *http.Request, api int) {
	body, _ := io.ReadAll(r.Body)
	s.mu.Lock()
	reply := s.replies[min(len(s.requests), len(s.replies)-1)]
	s.requests = append(s.requests, string(body))
	s.mu.Unlock()
	answer := reply[api]
	if key := r.Header.Get("Authorization"); key != "Bearer "+Key {
		answer = failure(401, 401, "authentication_error", "Incorrect API key provided: "+key)[api]
	}
	if api == anthropic && blankText.Match(body) {
		answer = failure(400, 400, "invalid_request_error", "messages: text content blocks must contain non-whitespace text")[api]
	}
	if answer.status == 0 {
		<-r.Context().Done()
		return
	}
	w.Header().Set("Content-Type", "application/json")
	if answer.status >= http.StatusTooManyRequests {
		w.Header().Set("Retry-After", "1")
		w.Header().Set("Retry-After-Ms", "1")
	}
	if server := r.PathValue("server"); server != "" {
		answer = compatible(server, r, body, answer)
	}
	w.WriteHeader(answer.status)
	_, _ = io.WriteString(w, answer.body)
}

// blankText matches a block of only white space, which Anthropic refuses.
var blankText = regexp.MustCompile(`"text":"( |\\[nrt])*"`)
