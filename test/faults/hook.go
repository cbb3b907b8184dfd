//go:build unix

package main

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
)

// hook is where the workers' publishers deliver decisions.
type hook struct {
	server *httptest.Server
	// While failing is set, the server alternates between answering 503 and dropping the connection.
	failing  atomic.Bool
	failures atomic.Int32

	mu  sync.Mutex
	ids map[string]bool
}

func newHook() *hook {
	h := &hook{ids: map[string]bool{}}
	h.server = httptest.NewServer(h)
	return h
}

func (h *hook) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if h.failing.Load() {
		if h.failures.Add(1)%2 == 0 {
			panic(http.ErrAbortHandler)
		}
		w.WriteHeader(http.StatusServiceUnavailable)
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.ids[r.Header.Get("Webhook-Id")] = true
}

func (h *hook) received() map[string]bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return maps.Clone(h.ids)
}
