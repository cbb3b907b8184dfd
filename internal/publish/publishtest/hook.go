package publishtest

import (
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	"github.com/cloudevents/sdk-go/v2/event"
	standard "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

// HookSecret is the secret that a Hook verifies with.
const HookSecret = "whsec_bWFkZSB1cCBmb3IgZ2F2ZWwncyB0ZXN0cywgMzIgQi4="

// Hook receives webhooks as a user's program would: with the Standard Webhooks
// library and the CloudEvents SDK. It answers 401 to a bad signature.
type Hook struct {
	URL string

	mu       sync.Mutex
	answer   func(http.ResponseWriter, Call) bool
	accepted []Call
}

// Call is a request whose signature was good.
type Call struct {
	Header http.Header
	Event  *event.Event
}

// NewHook starts a receiver for the length of a test. Its URL holds a credential.
func NewHook(t testing.TB) *Hook {
	t.Helper()
	h := &Hook{}
	server := httptest.NewServer(http.HandlerFunc(h.receive))
	t.Cleanup(server.Close)
	h.URL = server.URL + "/hook?key=credential-in-the-url"
	return h
}

func (h *Hook) receive(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	if verifier, err := standard.NewWebhook(HookSecret); err != nil || verifier.Verify(body, r.Header) != nil {
		http.Error(w, "bad signature", http.StatusUnauthorized)
		return
	}
	read := new(event.Event)
	if r.Header.Get("Content-Type") != event.ApplicationCloudEventsJSON || read.UnmarshalJSON(body) != nil || read.Validate() != nil {
		http.Error(w, "not a CloudEvent", http.StatusBadRequest)
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if call := (Call{r.Header, read}); h.answer == nil || !h.answer(w, call) {
		h.accepted = append(h.accepted, call)
	}
}

// Refuse passes each later call to answer, which returns true if it has rejected the call.
func (h *Hook) Refuse(answer func(http.ResponseWriter, Call) bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.answer = answer
}

// Accepted returns the calls that were answered with success, in order.
func (h *Hook) Accepted() []Call {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.accepted)
}
