package main

import (
	"context"
	"fmt"
	"iter"
	"strconv"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/broker/logreader"
)

const (
	// interleaved is how many reviews of a backlog are open at once.
	interleaved = 2000
	inFlight    = 1000
)

// letter is an event on its way to the log.
type letter struct {
	pipeline, sender, review string
	data                     events.Data
}

func (r *rig) pipelineOf(review int) string { return "team-" + strconv.Itoa(review%r.pipelines) }

func (r *rig) verdict(review, judge int) letter {
	return letter{r.pipelineOf(review), judges[judge], reviewID(review), verdictOf(review, judge)}
}

// backlog yields every verdict on some reviews. Each judge goes through a window of them before the next begins.
func (r *rig) backlog(first, count, window int) iter.Seq[letter] {
	return func(yield func(letter) bool) {
		for start := first; start < first+count; start += window {
			for judge := range judges {
				for review := start; review < min(start+window, first+count); review++ {
					if !yield(r.verdict(review, judge)) {
						return
					}
				}
			}
		}
	}
}

// publish stores the letters in order, and returns the mean size of their data.
func (r *rig) publish(ctx context.Context, letters iter.Seq[letter]) (meanBytes int, err error) {
	out, count := pipe{js: r.js}, 0
	for l := range letters {
		event, err := events.New("urn:gavel:bench", l.sender, l.review, l.data)
		msg := &nats.Msg{Subject: r.storage.Namespace.In(l.pipeline, l.sender)}
		if err == nil {
			msg.Data, err = event.MarshalJSON()
		}
		if err == nil {
			err = out.send(ctx, msg)
		}
		if err != nil {
			return 0, err
		}
		meanBytes, count = meanBytes+len(event.Data), count+1
	}
	return meanBytes / max(count, 1), out.drain(ctx, 0)
}

// pipe publishes without waiting for each acknowledgement, and checks them all.
type pipe struct {
	js      jetstream.JetStream
	pending []jetstream.PubAckFuture
}

func (p *pipe) send(ctx context.Context, msg *nats.Msg) error {
	future, err := p.js.PublishMsgAsync(msg)
	if err != nil {
		return err
	}
	p.pending = append(p.pending, future)
	return p.drain(ctx, inFlight/2)
}

func (p *pipe) drain(ctx context.Context, left int) error {
	for ; len(p.pending) > left; p.pending = p.pending[1:] {
		select {
		case <-p.pending[0].Ok():
		case err := <-p.pending[0].Err():
			return err
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// verify checks that a stream ends in one right decision for each of count reviews, and returns their mean size.
func (r *rig) verify(ctx context.Context, name string, count int) (meanBytes int, err error) {
	stream, err := r.js.Stream(ctx, name)
	if err != nil {
		return 0, err
	}
	last, seen := stream.CachedInfo().State.LastSeq, map[string]bool{}
	for entry, err := range logreader.Open(r.js, name).Through(ctx, ">", last-uint64(count)+1, last) {
		var event events.Event
		var decision events.Decision
		if err == nil {
			err = event.UnmarshalJSON(entry.Body)
		}
		if err == nil {
			err = event.DataAs(&decision)
		}
		if err == nil {
			err = checkDecision(&decision)
		}
		if err != nil {
			return 0, fmt.Errorf("%s: %w", name, err)
		}
		seen[decision.Review], meanBytes = true, meanBytes+len(entry.Body)
	}
	if len(seen) != count {
		return 0, fmt.Errorf("%s has decisions on %d of %d reviews", name, len(seen), count)
	}
	return meanBytes / count, nil
}
