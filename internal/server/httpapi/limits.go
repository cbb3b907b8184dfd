package httpapi

import (
	"context"
	"net/http"
	"time"
)

// The limits, which docs/http.md lists.
const (
	maxConnections  = 2048
	maxHeaderBytes  = 32 << 10
	sendBufferBytes = 128 << 10
	// maxWaits keeps half of the connections free, so that judges can still send the verdicts that clients are waiting for.
	maxWaits = maxConnections / 2
	// rebuildsAtOnce limits how many reviews are rebuilt from the log at once to answer requests for a decision. One may have 8 MiB of verdicts.
	rebuildsAtOnce = 8
	maxWait        = 10 * time.Minute
	maxBatchBytes  = 8 << 20
	maxBatchEvents = 1000
	batchesAtOnce  = 16
	scansAtOnce    = 4
	defaultPage    = 50
	maxPage        = 1000

	headerTimeout = 10 * time.Second
	// bodyTimeout is how long a client has to send a body. It gets as long again to read the reply.
	bodyTimeout    = 30 * time.Second
	idleTimeout    = time.Minute
	callTimeout    = time.Minute
	storeTimeout   = 30 * time.Second
	confirmTimeout = 15 * time.Second
	drainTimeout   = 5 * time.Second

	// A body past its limit is read this far, and for this long, before it is refused.
	maxDiscardBytes = 4 * maxBatchBytes
	discardTimeout  = 5 * time.Second
)

// startWait counts a long request against the limit. Its context also ends when the service stops, or its token is changed.
func (a *API) startWait(c *call) (ctx context.Context, release func(), err error) {
	select {
	case a.waits <- struct{}{}:
	default:
		return nil, nil, problemf(http.StatusTooManyRequests, "busy", "%d waits and streams are open, which is the limit; try again shortly", cap(a.waits))
	}
	ctx, cancel := context.WithCancel(c.ctx)
	unwatch := context.AfterFunc(a.stopping, cancel)
	unwatchToken := context.AfterFunc(c.token.valid, cancel)
	return ctx, func() {
		unwatch()
		unwatchToken()
		cancel()
		<-a.waits
	}, nil
}
