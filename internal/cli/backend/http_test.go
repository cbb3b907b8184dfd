package backend

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/gavel/gavel/events"
)

// These tests are about what a proxy, an outage or a backlog does to the replies, so the replies are scripted.
// The transcripts in internal/cli run the same calls against the real service.

const testToken = "secret-0123456789"

type reply struct {
	status int
	// header is a name and a value.
	header [2]string
	body   string
}

func problemReply(status int, code string) reply {
	return reply{status: status, body: fmt.Sprintf(`{"code": %q, "detail": "It is %[1]s."}`, code)}
}

func gateReply(gate string) reply { return reply{200, [2]string{"Gavel-Gate", gate}, "{}"} }

// scripted returns a backend whose service gives these replies in turn. The test fails unless it uses exactly those.
func scripted(t *testing.T, replies ...reply) *HTTP {
	var mu sync.Mutex
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		next := problemReply(http.StatusBadRequest, "bad_request")
		if len(replies) == 0 {
			t.Errorf("there is no reply left for %s", r.URL)
		} else {
			next = replies[0]
			replies = replies[1:]
		}
		w.Header().Set("Content-Type", "application/json")
		if next.header[0] != "" {
			w.Header().Set(next.header[0], next.header[1])
		}
		w.WriteHeader(next.status)
		fmt.Fprint(w, next.body)
	}))
	t.Cleanup(func() {
		service.Close()
		if len(replies) > 0 {
			t.Errorf("these replies were not asked for: %v", replies)
		}
	})
	h, err := NewHTTP(service.URL, testToken, t.Logf)
	if err != nil {
		t.Fatal(err)
	}
	return h
}

func TestAWaitDoesNotPassOnStateThatLacksTheOverride(t *testing.T) {
	const passed = `"decision": {"gate": "pass"}`
	h := scripted(t,
		problemReply(404, "undecided"), problemReply(503, "unavailable"),
		gateReply("fail"), reply{status: 200, body: "{" + passed + "}"},
		gateReply("fail"), reply{status: 200, body: "{" + passed + `, "overrides": [{"gate": "fail"}]}`},
	)
	standing, err := h.WaitStanding(t.Context(), "p", "r")
	if err != nil || standing.Gate() != events.GateFail {
		t.Errorf("got %+v, %v", standing, err)
	}
}

func TestAWaitFailsOnAReplyThatIsNotGavels(t *testing.T) {
	for want, r := range map[string]reply{
		"lacks the header Gavel-Gate": {status: 200, body: `{"gate": "pass"}`},
		"the status 200, and not as":  {200, [2]string{"Content-Type", "text/html"}, "<p>Sign in"},
		"the status 307, and not as":  {307, [2]string{"Location", "/elsewhere"}, ""},
		"needs a token that it knows": problemReply(401, "unauthorized"),
	} {
		standing, err := scripted(t, r).WaitStanding(t.Context(), "p", "r")
		if standing != nil || err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), testToken) {
			t.Errorf("got %+v, %v; want an error with %q", standing, err, want)
		}
	}
}

func TestABatchIsAwaitedUntilItEnds(t *testing.T) {
	h := scripted(t, problemReply(404, "not_found"), reply{status: 200, body: `{"decided": 1}`}, reply{status: 200, body: `{"decided": 2, "trigger": "all"}`})
	batch, err := h.WaitBatch(t.Context(), "p", "b")
	if err != nil || batch.Decided != 2 {
		t.Errorf("got %+v, %v", batch, err)
	}
}

func TestDecisionsThatAreCutShortEndWithAnError(t *testing.T) {
	h := scripted(t, reply{status: 200, body: `{"gate": "pass"}` + "\n" + `{"gate": "fa`})
	var got []string
	for d, err := range h.BatchDecisions(t.Context(), &events.Batch{Pipeline: "p", Batch: "b"}) {
		if err != nil {
			got = append(got, "error")
		} else {
			got = append(got, string(d.Gate))
		}
	}
	if fmt.Sprint(got) != "[pass error]" {
		t.Errorf("got %v", got)
	}
}

func TestASecretInTheWrongPlaceIsNotRepeated(t *testing.T) {
	for _, c := range []struct{ address, token string }{
		{"https://me:hunter2@localhost", ""}, {"https://localhost?token=hunter2", ""}, {"hunter2", ""}, {"https://localhost", "Bearer hunter2"},
	} {
		if _, err := NewHTTP(c.address, c.token, t.Logf); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%+v gave %v", c, err)
		}
	}
}
