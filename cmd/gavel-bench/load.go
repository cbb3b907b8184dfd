package main

import (
	"cmp"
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

// input is an event on its way to the log.
type input struct {
	pipeline, sender, review string
	data                     events.Data
}

func (in input) event() (events.Event, error) {
	return events.New("urn:gavel:bench", in.sender, in.review, in.data)
}

func (r *rig) pipelineOf(review int) string { return "team-" + strconv.Itoa(review%r.pipelines) }

func (r *rig) verdict(review, judge int) input {
	return input{r.pipelineOf(review), judges[judge], reviewID(review), verdictOf(review, judge)}
}

// backlog yields every verdict on count reviews. It takes window reviews at a time: the first judge votes on all of them, then the next judge.
func (r *rig) backlog(first, count, window int) iter.Seq[input] {
	return func(yield func(input) bool) {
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

// publish stores the inputs in order, and returns the mean size of their data.
func (r *rig) publish(ctx context.Context, inputs iter.Seq[input]) (meanBytes int, err error) {
	out := pipe{js: r.js}
	count := 0
	for l := range inputs {
		event, err := l.event()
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
		meanBytes += len(event.Data)
		count++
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

// verify checks that the last count messages of a stream are correct decisions on distinct reviews. It returns their mean size.
func (r *rig) verify(ctx context.Context, name string, count int) (meanBytes int, err error) {
	stream, err := r.js.Stream(ctx, name)
	if err != nil {
		return 0, err
	}
	last := stream.CachedInfo().State.LastSeq
	seen := map[string]bool{}
	for entry, err := range logreader.Open(r.js, name).Through(ctx, ">", last-uint64(count)+1, last) {
		var event events.Event
		var decision events.Decision
		if err == nil {
			err = cmp.Or(event.UnmarshalJSON(entry.Body), event.DataAs(&decision), checkDecision(&decision))
		}
		if err != nil {
			return 0, fmt.Errorf("%s: %w", name, err)
		}
		seen[decision.Review] = true
		meanBytes += len(entry.Body)
	}
	if len(seen) != count {
		return 0, fmt.Errorf("%s has decisions on %d of %d reviews", name, len(seen), count)
	}
	return meanBytes / count, nil
}
