package publish_test

import (
	"context"
	"os"
	"testing"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/gavel/gavel/internal/broker/embedded"
	"github.com/gavel/gavel/internal/publish"
)

// afterKill starts a server on a copy of the running one's files, which is what a kill would leave.
func (r *rig) afterKill() *publish.Registry {
	dir := r.TempDir()
	must(r.T, os.CopyFS(dir, os.DirFS(r.dir)))
	server := get(embedded.Start(embedded.Options{Dir: dir, Listen: "127.0.0.1:0"}))(r.T)
	r.Cleanup(func() { _ = server.Close() })
	conn := get(server.Connect())(r.T)
	r.Cleanup(conn.Close)
	return publish.NewRegistry(get(jetstream.New(conn))(r.T), ns)
}

// startRefused starts a publisher that parks all the reviews.
func (r *rig) startRefused(reviews ...string) (to *recorder, stop func()) {
	to = new(recorder).refuse(errRefused, reviews...)
	stop = r.start(publish.Publisher{Name: "p", Destination: to})
	r.decide(reviews...)
	r.drained("p")
	return to, stop
}

// retryUntil retries some reviews, and waits until only so many are parked.
func (r *rig) retryUntil(parked int, reviews ...string) {
	must(r.T, r.Retry(r.Context(), r.parked("p", reviews...)))
	r.until("p", "has ended its retries", func(s publish.Status) bool { return s.Parked == parked })
}

func TestWhatIsRemovedStaysRemovedAfterAKill(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	gone := publish.Publisher{Name: "gone"}
	must(t, r.Register(t.Context(), publish.Publisher{Name: "p"}, gone, gone))
	must(t, r.Remove(t.Context(), "gone"))
	to, stop := r.startRefused("kept", "discarded", "delivered")
	to.refuse(nil)
	r.retryUntil(2, "delivered")
	stop()
	must(t, r.Retry(t.Context(), r.parked("p", "discarded")))
	must(t, r.Discard(t.Context(), r.parked("p", "discarded")))

	restarted := r.afterKill()
	if parked := get(restarted.Parked(t.Context(), "p"))(t); len(parked) != 1 || parked[0].Review != "kept" {
		t.Errorf("got %+v; want only the review kept", parked)
	}
	if statuses := get(restarted.Statuses(t.Context()))(t); len(statuses) != 1 {
		t.Errorf("got %+v; want only p", statuses)
	}
}

func TestASecondRetryPostsNothingAgain(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	to, _ := r.startRefused("a", "b", "last")
	posting, proceed := make(chan struct{}, 8), make(chan struct{})
	to.mu.Lock()
	to.answer = func(context.Context, []publish.Message) error {
		posting <- struct{}{}
		<-proceed
		return nil
	}
	to.mu.Unlock()
	asked := r.parked("p", "a", "b")
	must(t, r.Retry(t.Context(), asked))
	<-posting
	must(t, r.Retry(t.Context(), asked))
	close(proceed)
	r.until("p", "has delivered both", func(s publish.Status) bool { return s.Parked == 1 })
	must(t, r.Retry(t.Context(), asked))
	r.retryUntil(0, "last")
	wantReviews(t, to.reviews(), []string{"a", "b", "last"})
}

func TestADiscardEndsARetryThatIsFailing(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	to, _ := r.startRefused("discarded", "last")
	to.refuse(&publish.Failure{Reason: "it is down"}, "discarded")
	must(t, r.Retry(t.Context(), r.parked("p", "discarded")))
	r.failing("p")
	must(t, r.Discard(t.Context(), r.parked("p", "discarded")))
	r.retryUntil(0, "last")
	wantReviews(t, to.reviews(), []string{"last"})
}
