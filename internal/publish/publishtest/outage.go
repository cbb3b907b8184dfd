package publishtest

import (
	"context"
	"net/url"
	"testing"
	"time"

	"github.com/gavel/gavel/internal/broker/natstest"
	"github.com/gavel/gavel/internal/lib/relay"
	"github.com/gavel/gavel/internal/lib/retry"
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
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	defer cancel()
	if err := retry.Until(ctx, retry.Every(20*time.Millisecond), func() (bool, error) { return done(), nil }); err != nil {
		t.Fatalf("gave up waiting until %s", what)
	}
}
