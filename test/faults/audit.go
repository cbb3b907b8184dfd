//go:build unix

package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os/exec"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/gavel/gavel/internal/lib/retry"
)

// silence is how long the workers may write nothing, once the faults are over, before what is still due counts as lost.
const silence = 45 * time.Second

// checkSettled checks the streams whenever they stop growing, until nothing more is due.
func (s *site) checkSettled(ctx context.Context, reviews []*review) (*checker, error) {
	var stored streams
	for outputs, grew := 0, time.Now(); ; {
		if err := eventually(ctx, func() error { return stored.update(ctx, s.js) }); err != nil {
			return nil, err
		}
		stored.delivered = s.hook.received()
		if now := len(stored.decisions) + len(stored.notices) + len(stored.delivered); now > outputs {
			outputs, grew = now, time.Now()
		} else if c := check(reviews, stored); c.waiting == 0 || time.Since(grew) > silence {
			return c, nil
		}
		if err := retry.Sleep(ctx, 500*time.Millisecond); err != nil {
			return nil, err
		}
	}
}

// audit waits for the workers, and checks the streams against the plan and against their replay.
func (s *site) audit(ctx context.Context, reviews []*review) (found counts, err error) {
	if err := waitHealthy(ctx, s.workers...); err != nil {
		return found, err
	}
	c, err := s.checkSettled(ctx, reviews)
	if err != nil {
		return found, err
	}
	found = c.counts
	for _, problem := range c.examples {
		log.Print("  ", problem)
	}
	s.say("the streams are checked")
	same, err := s.replay(ctx)
	found.unreplayed = found.reviews - same
	if err != nil {
		return found, err
	}
	return found, waitHealthy(ctx, s.workers...)
}

func (s *site) holds(ctx context.Context, name string, subjects int) error {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	stream, err := s.js.Stream(ctx, name)
	if err != nil {
		return err
	}
	if have := stream.CachedInfo().State.NumSubjects; have < uint64(subjects) {
		return fmt.Errorf("%s has %d subjects of %d", name, have, subjects)
	}
	return nil
}

// message is one stored message.
type message struct {
	sequence uint64
	time     time.Time
	subject  string
	body     []byte
}

type streams struct {
	log, decisions, notices []message
	// delivered has the id of each event that the publishers have delivered.
	delivered map[string]bool
}

// update reads the log last, so that it has every event that the outputs speak of.
func (s *streams) update(ctx context.Context, js jetstream.JetStream) error {
	return cmp.Or(readNew(ctx, js, decisionStream, &s.decisions), readNew(ctx, js, noticeStream, &s.notices), readNew(ctx, js, logStream, &s.log))
}

// readNew appends the messages that the stream's leader has beyond those already read.
func readNew(ctx context.Context, js jetstream.JetStream, name string, read *[]message) error {
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	stream, err := js.Stream(ctx, name)
	if err != nil {
		return err
	}
	var at uint64
	if len(*read) > 0 {
		at = (*read)[len(*read)-1].sequence
	}
	last := stream.CachedInfo().State.LastSeq
	if at >= last {
		return nil
	}
	consumer, err := stream.OrderedConsumer(ctx, jetstream.OrderedConsumerConfig{DeliverPolicy: jetstream.DeliverByStartSequencePolicy, OptStartSeq: at + 1})
	if err != nil {
		return err
	}
	messages, err := consumer.Messages()
	if err != nil {
		return err
	}
	defer messages.Stop()
	for at < last {
		msg, err := messages.Next(jetstream.NextContext(ctx))
		if err != nil {
			return err
		}
		meta, err := msg.Metadata()
		if err != nil {
			return err
		}
		at = meta.Sequence.Stream
		*read = append(*read, message{meta.Sequence.Stream, meta.Timestamp, msg.Subject(), msg.Data()})
	}
	return nil
}

// replay runs `gavel replay` with the auditor's credential, and returns how many reviews it found the same, word for word.
func (s *site) replay(ctx context.Context) (int, error) {
	cmd := exec.CommandContext(ctx, s.gavel, "replay", "--format", "json")
	var stderr bytes.Buffer
	cmd.Env = s.login("audit")
	cmd.Stderr = &stderr
	out, failure := cmd.Output()
	lines := bytes.Split(bytes.TrimSpace(out), []byte("\n"))
	var summary struct{ Reviews, Same, Reworded int }
	if err := json.Unmarshal(lines[len(lines)-1], &summary); err != nil || summary.Reviews == 0 {
		return 0, fmt.Errorf("gavel replay: %w: %s", cmp.Or(failure, err), stderr.Bytes())
	}
	if !cmd.ProcessState.Success() {
		log.Printf("  replay: %.300s", lines[0])
		return min(summary.Same, summary.Reviews-1), nil
	}
	return summary.Same - summary.Reworded, nil
}
