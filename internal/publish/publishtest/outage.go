package publishtest

import (
	"net/url"
	"testing"
	"time"

	"github.com/gavel/gavel/internal/broker/natstest"
	"github.com/gavel/gavel/internal/lib/relay"
)

// NewLink relays connections to a host and port until the test ends.
func NewLink(t testing.TB, server string) *relay.Relay {
	t.Helper()
	link := natstest.Must(relay.Start(server))(t)
	t.Cleanup(link.Close)
	return link
}

// Through returns a URL that reaches the same place over a new link.
func Through(t testing.TB, address string) (string, *relay.Relay) {
	t.Helper()
	parsed := natstest.Must(url.Parse(address))(t)
	link := NewLink(t, parsed.Host)
	parsed.Host = link.Host
	return parsed.String(), link
}

// Eventually returns once done reports true. It fails the test if that takes unreasonably long.
func Eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	poll := time.NewTicker(20 * time.Millisecond)
	deadline := time.After(2 * time.Minute)
	defer poll.Stop()
	for !done() {
		select {
		case <-poll.C:
		case <-deadline:
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}
