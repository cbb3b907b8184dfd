// Package membership shares named tasks between processes, with no coordinator but NATS.
//
// Members announce themselves on one subject, and each works out the same
// assignment from those it has heard. While their views differ, a task may run
// in two places or in none, so tasks must be safe to overlap.
package membership

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
)

const (
	heartbeat = 500 * time.Millisecond
	// A member that is silent for this long loses its tasks.
	silence = 3 * time.Second
)

// Group is this process's part in sharing some tasks. Set the exported fields, then call Run once.
type Group struct {
	Conn *nats.Conn
	// Subject is where the members meet.
	Subject string
	// Tasks are those that this process can do.
	Tasks []string
	// Abilities is JSON that the other members get from Peers. It may be nil.
	Abilities json.RawMessage
	// Work does a task until its context ends. If it returns sooner, it is started again after a pause.
	Work   func(ctx context.Context, task string) error
	Logger *slog.Logger

	id      string
	members map[string]member
	running map[string]*job
	jobs    sync.WaitGroup
	// listening is the time since which this process has been able to hear the others without a break.
	listening time.Time

	mu       sync.Mutex
	mine     []string
	known    bool
	peers    []json.RawMessage
	heardAll bool
}

type announcement struct {
	ID        string          `json:"id"`
	Tasks     []string        `json:"tasks"`
	Leaving   bool            `json:"leaving"`
	Abilities json.RawMessage `json:"abilities,omitempty"`
}

type member struct {
	tasks     []string
	abilities json.RawMessage
	heard     time.Time
}

// Assigned returns this process's tasks. They are not known until the members have met.
func (g *Group) Assigned() (tasks []string, known bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.Clone(g.mine), g.known
}

// Peers returns the Abilities of each other live member, with nil for one that announces none. complete is true once
// this process has listened long enough to have heard every live member. It is false while a member's heartbeat is
// overdue, because the others may already have dropped that member and so have a different list.
func (g *Group) Peers() (abilities []json.RawMessage, complete bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.peers, g.heardAll
}

// Run takes part until ctx ends. It then waits for its tasks to stop, and hands them over.
func (g *Group) Run(ctx context.Context) error {
	g.id = rand.Text()
	g.members = map[string]member{}
	g.running = map[string]*job{}
	alone := g.Alone(ctx)
	news := make(chan *nats.Msg, 1024)
	sub, err := g.Conn.ChanSubscribe(g.Subject, news)
	if err != nil {
		return err
	}
	defer func() {
		_ = sub.Unsubscribe()
		g.jobs.Wait()
		g.announce(true)
	}()
	g.listening = time.Now()
	g.announce(false)
	if alone {
		g.rebalance(ctx)
	}
	reconnects := g.Conn.Stats().Reconnects
	ticker := time.NewTicker(heartbeat)
	defer ticker.Stop()
	for last := time.Now(); ; {
		select {
		case <-ctx.Done():
			return nil
		case msg := <-news:
			changed := g.hear(msg)
			// If this process was paused, its list of members is stale. Leave the rebalancing to the next heartbeat.
			if _, met := g.Assigned(); changed && met && time.Since(last) <= 3*heartbeat {
				g.rebalance(ctx)
			}
		case <-ticker.C:
			g.announce(false)
			before := reconnects
			reconnects = g.Conn.Stats().Reconnects
			g.expire(time.Since(last) > 3*heartbeat || !g.Conn.IsConnected() || reconnects != before)
			g.rebalance(ctx)
			last = time.Now()
		}
	}
}

// Alone reports whether nobody else listens on the subject, as far as the server knows. Call it before Run, which listens there.
func (g *Group) Alone(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, heartbeat/5)
	defer cancel()
	_, err := g.Conn.RequestWithContext(ctx, g.Subject, nil)
	return errors.Is(err, nats.ErrNoResponders)
}

// announce is best effort: the next heartbeat says it again.
func (g *Group) announce(leaving bool) {
	if body, err := json.Marshal(announcement{g.id, g.Tasks, leaving, g.Abilities}); err == nil {
		_ = g.Conn.Publish(g.Subject, body)
	}
}

// hear reports whether a member came or went.
func (g *Group) hear(msg *nats.Msg) bool {
	var a announcement
	if json.Unmarshal(msg.Data, &a) != nil || a.ID == "" || a.ID == g.id {
		return false
	}
	if a.Leaving {
		delete(g.members, a.ID)
		return true
	}
	_, known := g.members[a.ID]
	g.members[a.ID] = member{a.Tasks, a.Abilities, time.Now()}
	if !known {
		g.announce(false)
	}
	return !known
}

// expire drops silent members. If this process was paused or cut off, their silence proves nothing.
func (g *Group) expire(interrupted bool) {
	if interrupted {
		g.listening = time.Now()
	}
	for id, m := range g.members {
		if interrupted {
			g.members[id] = member{m.tasks, m.abilities, time.Now()}
		} else if time.Since(m.heard) > silence {
			delete(g.members, id)
		}
	}
}

func (g *Group) rebalance(ctx context.Context) {
	able := map[string][]string{g.id: g.Tasks}
	var peers []json.RawMessage
	overdue := false
	for id, m := range g.members {
		able[id] = m.tasks
		peers = append(peers, m.abilities)
		overdue = overdue || time.Since(m.heard) > silence/2
	}
	mine := assign(able)[g.id]
	for task, j := range g.running {
		if !slices.Contains(mine, task) {
			j.stop()
		}
	}
	for _, task := range mine {
		if j := g.running[task]; j == nil || j.stopped {
			g.running[task] = g.start(ctx, task, j)
		}
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.mine = mine
	g.known = true
	g.peers = peers
	g.heardAll = time.Since(g.listening) > silence && !overdue
}
