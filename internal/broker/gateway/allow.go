package gateway

import (
	"context"
	"sync"
	"time"
)

// allow returns the stored name of the consumer that a pull or an acknowledgement names, if the reader may use it.
// A reader's own consumer is checked too, because the reader may have lost a pipeline since it made it.
func (g *Gateway) allow(ctx context.Context, c *call) (string, error) {
	if stored := g.allowed.recall(c); stored != "" {
		return stored, nil
	}
	found, err := g.find(ctx, c)
	if err != nil {
		return "", err
	}
	if !c.reader.mayRead(found.Config.filters()) {
		return "", forbidden(c.reader)
	}
	g.allowed.remember(c, found.Name)
	return found.Name, nil
}

// recent caches the results of allow for a few seconds, so that not every event needs a look-up.
type recent struct {
	mu     sync.Mutex
	since  time.Time
	stored map[recentKey]string
}

type recentKey struct {
	reader, scope, stream, consumer string
	ack                             bool
}

func (c *call) key() recentKey {
	return recentKey{c.reader.Name, c.reader.scope(), c.stream, c.consumer, c.verb == ack}
}

func (r *recent) lock() {
	r.mu.Lock()
	if time.Since(r.since) > 5*time.Second {
		r.since = time.Now()
		r.stored = map[recentKey]string{}
	}
}

func (r *recent) recall(c *call) string {
	r.lock()
	defer r.mu.Unlock()
	return r.stored[c.key()]
}

func (r *recent) remember(c *call, stored string) {
	r.lock()
	defer r.mu.Unlock()
	r.stored[c.key()] = stored
}

func (r *recent) forget(c *call) { r.remember(c, "") }
