// Package denial tells a call that a NATS server has denied from one that it has not answered.
//
// Both end in a timeout. The server reports a denial apart from the call, and the connection
// keeps that report as its last error long after the call is over.
package denial

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// Watcher notices the denials that come after it was made.
type Watcher struct {
	conn   *nats.Conn
	before error
}

// Watch must be called before the calls that may be denied.
func Watch(conn *nats.Conn) Watcher { return Watcher{conn, conn.LastError()} }

// Err returns a denial that has come since Watch, or nil. It wraps nats.ErrPermissionViolation.
func (w Watcher) Err() error {
	last := w.conn.LastError()
	if !errors.Is(last, nats.ErrPermissionViolation) {
		return nil
	}
	// Ignore a denial from before Watch, unless it was of the reply subscription. That one is reported only once, but fails every later call.
	inbox := cmp.Or(w.conn.Opts.InboxPrefix, strings.TrimSuffix(nats.InboxPrefix, "."))
	if errors.Is(last, w.before) && !strings.Contains(last.Error(), `Subscription to "`+inbox+".") {
		return nil
	}
	return last
}

// Explain replaces a timeout with the denial that caused it, if there was one. It returns any other error unchanged.
func (w Watcher) Explain(err error) error {
	if errors.Is(err, context.DeadlineExceeded) || errors.Is(err, jetstream.ErrAsyncPublishTimeout) {
		return cmp.Or(w.Err(), err)
	}
	return err
}
