package httpapi

import "strings"

// Routes gives each route's query parameters, by its pattern.
func Routes() map[string][]string {
	routes := map[string][]string{}
	for _, r := range new(API).routes() {
		routes[r.pattern] = strings.Fields(r.query)
	}
	return routes
}

// LimitWaits spares a test a thousand connections.
func (a *API) LimitWaits(n int) { a.waits = make(chan struct{}, n) }

// Waits is how many are in progress.
func (a *API) Waits() int { return len(a.waits) }

var SplitBatch = splitBatch

// LimitFrames spares a test from filling the frame cache.
func (a *API) LimitFrames(bytes int) { a.frames.room = bytes }
