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
	// backlogGrace keeps a worker that is behind from adding a tick that the log already has.
	backlogGrace = 100 * time.Millisecond
	// A tick changes nothing if the server's clock is behind this worker's, so it is sent again.
	firstRetick, slowestRetick = 200 * time.Millisecond, 5 * time.Second
	ticksAtOnce                = 1024
)

// timers is a heap of the unfinished reviews, by when each needs a tick.
type timers []*slot

func (t *timers) Len() int           { return len(*t) }
func (t *timers) Less(i, j int) bool { return (*t)[i].wake.Before((*t)[j].wake) }

func (t *timers) Swap(i, j int) {
	all := *t
	all[i], all[j] = all[j], all[i]
	all[i].place, all[j].place = i+1, j+1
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

// set gives a slot its timer. A request that is unsent needs its tick at the log time now.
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

// tick appends a tick for each review that is due, and returns how long until the next is.
// This worker's clock only says when to try: the time at which the server stores the tick decides.
func (p *partition) tick(ctx context.Context) (time.Duration, error) {
	now := time.Now()
	for range ticksAtOnce {
		if len(p.timers) == 0 {
			return time.Hour, nil
		}
		s := p.timers[0]
		if s.wake.After(now) {
			return s.wake.Sub(now), nil
		}
		if p.lag > 0 && s.wake.Add(backlogGrace).After(p.logTime) {
			return time.Hour, nil // the next batch asks again
		}
		if err := p.sendTick(ctx, s); err != nil {
			return 0, err
		}
		s.wake = now.Add(min(firstRetick<<min(s.ticks, 8), slowestRetick))
		s.ticks++
		heap.Fix(&p.timers, 0)
	}
	return 0, nil
}

func (p *partition) sendTick(ctx context.Context, s *slot) error {
	tick := aggregate.Tick{Key: s.key, Sent: s.timer.Unsent}
	if s.batch {
		tick.Batch = s.key.Review
		tick.Review = ""
	}
	body, err := json.Marshal(tick)
	if err != nil {
		return err
	}
	msg := &nats.Msg{Subject: p.Control(p.number, aggregate.TickToken), Data: body}
	if s.timer.Unsent == "" {
		return p.writer.Send(ctx, msg)
	}
	// It says that the request was sent, so it waits until that is stored. Nothing waits for the
	// tick in turn, or a burst of requests would hold up every commit: one that is lost is sent again.
	return p.writer.Then(ctx, func(context.Context) error {
		p.writer.Start(msg)
		return nil
	})
}
