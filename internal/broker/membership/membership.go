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

// Crew is this process's part in sharing some tasks. Set the exported fields, then call Run once.
type Crew struct {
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
	// listening is since when this process has been able to hear the others without a break.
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

// Assigned returns this process's tasks. It is not known until the crew has met.
func (c *Crew) Assigned() (tasks []string, known bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.mine), c.known
}

// Peers returns the Abilities of each other live member, with nil for one that announces none.
// The list is complete once this process has listened for as long as a live member may be silent.
func (c *Crew) Peers() (abilities []json.RawMessage, complete bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.peers, c.heardAll
}

// Run takes part until ctx ends. It then waits for its tasks to stop, and hands them over.
func (c *Crew) Run(ctx context.Context) error {
	c.id, c.members, c.running = rand.Text(), map[string]member{}, map[string]*job{}
	alone := c.Alone(ctx)
	news := make(chan *nats.Msg, 1024)
	sub, err := c.Conn.ChanSubscribe(c.Subject, news)
	if err != nil {
		return err
	}
	defer func() {
		_ = sub.Unsubscribe()
		c.jobs.Wait()
		c.announce(true)
	}()
	c.listening = time.Now()
	c.announce(false)
	if alone {
		c.rebalance(ctx)
	}
	reconnects := c.Conn.Stats().Reconnects
	ticker := time.NewTicker(heartbeat)
	defer ticker.Stop()
	for last := time.Now(); ; {
		select {
		case <-ctx.Done():
			return nil
		case msg := <-news:
			changed := c.hear(msg)
			// After a pause of this process, its next heartbeat must come first, or it would trust a stale list.
			if _, met := c.Assigned(); changed && met && time.Since(last) <= 3*heartbeat {
				c.rebalance(ctx)
			}
		case <-ticker.C:
			c.announce(false)
			before := reconnects
			reconnects = c.Conn.Stats().Reconnects
			c.expire(time.Since(last) > 3*heartbeat || !c.Conn.IsConnected() || reconnects != before)
			c.rebalance(ctx)
			last = time.Now()
		}
	}
}

// Alone reports whether the server knows of nobody who listens on the subject. Call it before Run, which listens there.
func (c *Crew) Alone(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, heartbeat/5)
	defer cancel()
	_, err := c.Conn.RequestWithContext(ctx, c.Subject, nil)
	return errors.Is(err, nats.ErrNoResponders)
}

// announce is best effort: the next heartbeat says it again.
func (c *Crew) announce(leaving bool) {
	if body, err := json.Marshal(announcement{c.id, c.Tasks, leaving, c.Abilities}); err == nil {
		_ = c.Conn.Publish(c.Subject, body)
	}
}

// hear reports whether a member came or went.
func (c *Crew) hear(msg *nats.Msg) bool {
	var a announcement
	if json.Unmarshal(msg.Data, &a) != nil || a.ID == "" || a.ID == c.id {
		return false
	}
	if a.Leaving {
		delete(c.members, a.ID)
		return true
	}
	_, known := c.members[a.ID]
	c.members[a.ID] = member{a.Tasks, a.Abilities, time.Now()}
	if !known {
		c.announce(false)
	}
	return !known
}

// expire drops silent members. If this process was deaf, their silence proves nothing.
func (c *Crew) expire(deaf bool) {
	if deaf {
		c.listening = time.Now()
	}
	for id, m := range c.members {
		if deaf {
			c.members[id] = member{m.tasks, m.abilities, time.Now()}
		} else if time.Since(m.heard) > silence {
			delete(c.members, id)
		}
	}
}

func (c *Crew) rebalance(ctx context.Context) {
	able := map[string][]string{c.id: c.Tasks}
	var peers []json.RawMessage
	for id, m := range c.members {
		able[id] = m.tasks
		peers = append(peers, m.abilities)
	}
	mine := assign(able)[c.id]
	for task, j := range c.running {
		if !slices.Contains(mine, task) {
			j.stop()
		}
	}
	for _, task := range mine {
		if j := c.running[task]; j == nil || j.stopped {
			c.running[task] = c.start(ctx, task, j)
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.mine, c.known = mine, true
	c.peers = peers
	c.heardAll = time.Since(c.listening) > silence
}
