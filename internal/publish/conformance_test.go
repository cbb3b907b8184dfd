package publish_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gavel/gavel/internal/publish"
	"github.com/gavel/gavel/internal/publish/publishtest"
)

// TestConformance holds every destination to the same promises.
func TestConformance(t *testing.T) {
	t.Parallel()
	promises := map[string]func(*testing.T, target){
		"takes every policy's decision":      takesEveryPolicy,
		"takes hostile text":                 takesHostileText,
		"keeps hostile review ids apart":     keepsIDsApart,
		"deletes an erased review":           deletesAnErasedReview,
		"takes a repeat":                     takesARepeat,
		"a test leaves no decision":          testLeavesNoDecision,
		"an outage loses and delays nothing": survivesAnOutage,
		"a bad credential waits, unspoken":   hidesSecrets,
	}
	for kind, open := range targets {
		for promise, check := range promises {
			t.Run(kind+"/"+promise, func(t *testing.T) {
				t.Parallel()
				target := open(t)
				t.Cleanup(func() { must(t, target.Close()) })
				check(t, target)
			})
		}
	}
}

func numbered(from, to int) (ids []string) {
	for i := from; i < to; i++ {
		ids = append(ids, fmt.Sprintf("review-%04d", i))
	}
	return ids
}

func wantReviews(t *testing.T, got, want []string) {
	t.Helper()
	if got, want = slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want)); !slices.Equal(got, want) {
		t.Errorf("got the reviews %q, want %q", got, want)
	}
}

func deliverSamples(t *testing.T, to target, extra string) {
	ids := numbered(0, len(publishtest.Samples()))
	for i, name := range publishtest.Samples() {
		messages := publishtest.Sample(t, name, extra)
		decision := messages[slices.IndexFunc(messages, func(m publish.Message) bool { return m.Topic == publish.Decisions })]
		must(t, to.Deliver(t.Context(), []publish.Message{publishtest.Copy(t, decision, "ci", ids[i])}))
	}
	wantReviews(t, to.reviews(), ids)
}

func takesEveryPolicy(t *testing.T, to target) { deliverSamples(t, to, "") }

func takesHostileText(t *testing.T, to target) {
	deliverSamples(t, to, ` '); DROP TABLE decisions; -- <!channel> \u0000 \ud800 `+"\x00\r\n\x1b[2J\u202e"+strings.Repeat("🧨&", 500))
}

func keepsIDsApart(t *testing.T, to target) {
	ids := []string{"a", "A", "a/", "a ", "../../../escaped", "/etc/passwd", `..\..\x`, "..", "CON", "%2e%2e", "a\r\nX-Header: 1", "x' OR '1'='1", "é", strings.Repeat("長", 66)}
	for _, id := range ids {
		must(t, to.Deliver(t.Context(), []publish.Message{publishtest.Decision(t, "ci", id)}))
	}
	if to.verbatim {
		wantReviews(t, to.reviews(), ids)
	}
}

func takesARepeat(t *testing.T, to target) {
	ids := numbered(0, 2)
	first, second := publishtest.Decision(t, "ci", ids[0]), publishtest.Decision(t, "ci", ids[1])
	must(t, to.Deliver(t.Context(), []publish.Message{first}))
	must(t, to.Deliver(t.Context(), []publish.Message{first, second}))
	if !to.stores {
		ids = append(ids, ids[0])
	}
	wantReviews(t, to.reviews(), ids)
}

func testLeavesNoDecision(t *testing.T, to target) {
	must(t, to.Test(t.Context()))
	wantReviews(t, to.reviews(), nil)
}

func survivesAnOutage(t *testing.T, to target) {
	r, other, ids := newRig(t), new(recorder), numbered(0, 30)
	r.start(publish.Publisher{Name: "shaky", Destination: to.Destination}, publish.Publisher{Name: "other", Destination: other})
	r.decide(ids[0])
	// A lag of 0 is not enough, because the server adds a new event to a consumer's count a moment after it stores it.
	r.until("shaky", "has delivered the first", func(s publish.Status) bool { return s.Lag == 0 && !s.DeliveredAt.IsZero() })

	to.setDown(true)
	r.decide(ids[1:]...)
	publishtest.Eventually(t, "the other publisher has every review", func() bool { return len(other.reviews()) >= len(ids) })
	wantReviews(t, other.reviews(), ids)
	if status := r.failing("shaky"); status.Lag != 29 || status.Parked != 0 || status.LastError == "" {
		t.Errorf("during the outage the status is %+v; want a lag of 29 and a reason", status)
	}

	to.setDown(false)
	if status := r.drained("shaky"); status.Parked != 0 {
		t.Errorf("the outage parked %d events", status.Parked)
	}
	wantReviews(t, to.reviews(), ids)
}

func hidesSecrets(t *testing.T, to target) {
	if to.denied == nil {
		t.Skip("it takes no credential")
	}
	denied, secrets := to.denied()
	t.Cleanup(func() { _ = denied.Close() })
	tested := denied.Test(t.Context())
	if tested == nil {
		t.Fatal("the test passed with a bad credential")
	}
	r := newRig(t)
	stop := r.start(publish.Publisher{Name: "denied", Destination: denied})
	r.decide("review-1")
	status := r.failing("denied")
	stop()
	if status.Lag != 1 || status.Parked != 0 || !strings.Contains(r.log.String(), "delivery failed") {
		t.Errorf("got %+v and the log %q; want the decision to wait, with a warning", status, r.log.String())
	}
	for _, secret := range secrets {
		if said := fmt.Sprintf("%+v %+v %s", tested, status, r.log.String()); strings.Contains(said, secret) {
			t.Errorf("%q is in: %s", secret, said)
		}
	}
}
