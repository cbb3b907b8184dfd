//go:build unix

package main

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/gavel/gavel/internal/lib/retry"
)

// watch reads the streams all through the run, because retention removes what the checker needs. It also plays the
// owner, the user and the implementer.
type watch struct {
	*load
	mu   sync.Mutex
	seen streams
}

// run returns when ctx has ended.
func (w *watch) run(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	running.Go(func() { w.follow(ctx, logStream, &w.seen.log, func(message) {}) })
	running.Go(func() { w.follow(ctx, decisionStream, &w.seen.decisions, func(message) {}) })
	answered := map[string]bool{}
	for _, r := range w.reviews {
		answered[r.name()] = r.answered
	}
	w.follow(ctx, noticeStream, &w.seen.notices, func(m message) {
		var o output
		if json.Unmarshal(m.body, &o) == nil && o.Type == "gavel.request.v1" && answered[o.Subject] {
			// Ignore the error: storing fails only once the run is over, and the checker then reports the missing closed event.
			running.Go(func() { _ = w.store(ctx, o.Data.Pipeline, answerTo(o)) })
		}
	})
}

func (w *watch) follow(ctx context.Context, stream string, seen *[]message, each func(message)) {
	var at uint64
	for retry.Sleep(ctx, time.Second) == nil {
		// A fault may cut a read short. The next one goes on from there.
		messages, _ := readAfter(ctx, w.js, stream, at)
		w.mu.Lock()
		*seen = append(*seen, messages...)
		w.mu.Unlock()
		for _, m := range messages {
			at = m.sequence
			each(m)
		}
	}
}

func (w *watch) snapshot() streams {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.seen
}

// answerTo has the item a implemented and b skipped. A request that comes again gets the same event again.
func answerTo(request output) *event {
	var choices []string
	for _, item := range request.Data.Items {
		choice := map[string]string{"implementer": "implemented", "owner": "implement", "user": "apply"}[request.Data.Role]
		if item.ID == "b" {
			choice = "skip"
		}
		choices = append(choices, fmt.Sprintf("%q:%q", item.ID, choice))
	}
	const answer = `{"specversion":"1.0","source":"faults","id":%q,"type":"gavel.answer.v1","subject":%q,"data":{"request":%[1]q,"items":{%[3]s}}}`
	return &event{sender: request.Data.Role, body: fmt.Sprintf(answer, request.Data.Request, request.Subject, strings.Join(choices, ","))}
}
