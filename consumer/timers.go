package consumer

import (
	"container/heap"
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/gavel/gavel/aggregate"
)

const (
	// A worker with a backlog sends a tick only once it has read this far past the due time, because the log may already have one.
	backlogGrace = 100 * time.Millisecond
	// A tick comes too early if the server's clock is behind this worker's. It is then resent after a delay that starts
	// at firstRetick. A tick that is never read back is resent after slowestRetick.
	firstRetick   = 200 * time.Millisecond
	slowestRetick = 5 * time.Second
	ticksAtOnce   = 1024
)

// timers is a heap of the unfinished reviews, by when each needs a tick.
type timers []*slot

func (t *timers) Len() int           { return len(*t) }
func (t *timers) Less(i, j int) bool { return (*t)[i].wake.Before((*t)[j].wake) }

func (t *timers) Swap(i, j int) {
	all := *t
	all[i], all[j] = all[j], all[i]
	all[i].place = i + 1
	all[j].place = j + 1
}

func (t *timers) Push(value any) {
	s, _ := value.(*slot)
	*t = append(*t, s)
	s.place = len(*t)
}

func (t *timers) Pop() any {
	all := *t
	last := all[len(all)-1]
	*t = slices.Delete(all, len(all)-1, len(all))
	last.place = 0
	return last
}

// set gives a slot its timer. If the timer has a request that no tick has yet recorded as sent, the slot wakes at the time now.
func (t *timers) set(s *slot, timer aggregate.Timer, now time.Time) {
	if timer.Due.Equal(s.timer.Due) && timer.Unsent == s.timer.Unsent {
		return
	}
	if s.place != 0 {
		heap.Remove(t, s.place-1)
	}
	s.timer = timer
	s.wake = timer.Due
	s.ticks = 0
	if timer.Unsent != "" {
		s.wake = now
	}
	if timer.Unsent != "" || !timer.Due.IsZero() {
		heap.Push(t, s)
	}
}

// tick appends a tick to the log for each review that is due, and returns the time until the next one is due. This worker's
// clock only says when to try. Whether the deadline has passed depends on the time at which the server stores the tick.
//
// Each review has a tick of its own, so that it can be removed with the review. Those that are due together are stored together.
func (p *partition) tick(ctx context.Context) (time.Duration, error) {
	due, next := p.takeDue(time.Now())
	var deadlines, requests []*nats.Msg
	for _, s := range due {
		msg, err := p.tickMessage(s)
		if err != nil {
			return 0, err
		}
		if s.timer.Unsent == "" {
			deadlines = append(deadlines, msg)
		} else {
			requests = append(requests, msg)
		}
	}
	err := p.writer.SendAll(ctx, p.writer.Log, deadlines)
	if err != nil || len(requests) == 0 {
		return next, err
	}
	// These ticks say that a request was sent, so they go only once the request is stored. Nothing waits for the
	// ticks themselves, because a burst of requests would then hold up every commit. A lost tick is sent again.
	return next, p.writer.Then(ctx, func(ctx context.Context) error {
		p.writer.StartAll(ctx, p.writer.Log, requests)
		return nil
	})
}

// takeDue returns the slots that need a tick now, and how long until the next does.
func (p *partition) takeDue(now time.Time) (due []*slot, next time.Duration) {
	for len(due) < ticksAtOnce {
		if len(p.timers) == 0 {
			return due, time.Hour
		}
		s := p.timers[0]
		if s.wake.After(now) {
			return due, s.wake.Sub(now)
		}
		if p.lag > 0 && s.wake.Add(backlogGrace).After(p.logTime) {
			return due, time.Hour // tick runs again after the next chunk
		}
		due = append(due, s)
		// Wait long before resending, so as not to add to the load on a slow disk. tickRead shortens the wait once the tick is read back.
		s.wake = now.Add(slowestRetick)
		s.ticks++
		heap.Fix(&p.timers, 0)
	}
	return due, 0
}

// tickRead schedules an earlier resend if the input is a tick that was stored too soon to end the wait.
func (p *partition) tickRead(in *aggregate.Input) {
	if in.Sender != "" {
		return
	}
	s := p.slots[in.Key]
	if in.Batch != "" {
		s = p.batches[batchKey(in)]
	}
	if s != nil && s.place != 0 && s.ticks > 0 {
		s.wake = time.Now().Add(min(firstRetick<<min(s.ticks-1, 8), slowestRetick))
		heap.Fix(&p.timers, s.place-1)
	}
}

func (p *partition) tickMessage(s *slot) (*nats.Msg, error) {
	tick := aggregate.Tick{Key: s.key, Sent: s.timer.Unsent}
	if s.batch {
		tick.Batch = s.key.Review
		tick.Review = ""
	}
	body, err := json.Marshal(tick)
	return &nats.Msg{Subject: p.Control(p.number, aggregate.TickToken), Data: body}, err
}
