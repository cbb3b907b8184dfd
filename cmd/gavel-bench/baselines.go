package main

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/aggregate/panel"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/broker/logreader"
)

// verdictFilter returns the subject filter that matches senders' events in the log. It leaves out the records that workers write.
func (r *rig) verdictFilter() string { return r.storage.Namespace.String() + ".log.*.*.*" }

func (r *rig) sideStream(ctx context.Context, name string) (subject string, err error) {
	_, err = r.js.CreateStream(ctx, jetstream.StreamConfig{Name: r.side(name), Subjects: []string{r.side(name) + ".>"}, Replicas: r.storage.Replicas})
	return r.side(name) + ".", err
}

// floor is the baseline for the broker alone. It reads every verdict and writes one message per review, with no parsing and no state.
func (r *rig) floor(ctx context.Context, verdicts, decisionBytes int) error {
	prefix, err := r.sideStream(ctx, "FLOOR")
	if err != nil {
		return err
	}
	out := pipe{js: r.js}
	body := make([]byte, decisionBytes)
	read := 0
	_, _ = rand.Read(body)
	for batch, err := range logreader.Open(r.js, r.storage.Namespace.LogStream()).Follow(ctx, r.verdictFilter(), 1) {
		for range batch.Entries {
			read++
			if read%len(judges) == 0 && err == nil {
				err = out.send(ctx, &nats.Msg{Subject: prefix + strconv.Itoa(read), Data: body})
			}
		}
		if err != nil || read >= verdicts {
			return errors.Join(err, out.drain(ctx, 0))
		}
	}
	return ctx.Err()
}

// recipe is the baseline for a typical hand-written consumer. For each verdict it does a KV get, a compare-and-set and
// an ack, 64 at a time. It uses gavel's decoder and policy, but keeps no evidence, deadline or record of resends.
func (r *rig) recipe(ctx context.Context, from uint64, verdicts int) error {
	const atOnce = 64
	c := recipeConsumer{js: r.js}
	var err error
	if c.prefix, err = r.sideStream(ctx, "RECIPE"); err != nil {
		return err
	}
	if c.state, err = r.js.CreateKeyValue(ctx, jetstream.KeyValueConfig{Bucket: r.side("STATE"), Replicas: r.storage.Replicas}); err != nil {
		return err
	}
	reader, err := r.js.CreateConsumer(ctx, r.storage.Namespace.LogStream(), jetstream.ConsumerConfig{
		Durable: "recipe", FilterSubject: r.verdictFilter(), MaxAckPending: 4096, DeliverPolicy: jetstream.DeliverByStartSequencePolicy, OptStartSeq: from,
	})
	if err != nil {
		return err
	}
	messages, err := reader.Messages()
	if err != nil {
		return err
	}
	defer messages.Stop()
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(atOnce)
	for range verdicts {
		msg, err := messages.Next(jetstream.NextContext(ctx))
		if err != nil {
			return errors.Join(group.Wait(), err)
		}
		group.Go(func() error { return c.handle(ctx, msg) })
	}
	return group.Wait()
}

type recipeConsumer struct {
	js     jetstream.JetStream
	state  jetstream.KeyValue
	prefix string
}

func (c *recipeConsumer) handle(ctx context.Context, msg jetstream.Msg) error {
	event, _, err := events.DecodeInbound(msg.Headers(), msg.Data())
	if err != nil {
		return err
	}
	key := base64.RawURLEncoding.EncodeToString([]byte(event.Subject))
	verdicts, err := c.add(ctx, key, jsontext.Value(event.Data))
	for errors.Is(err, jetstream.ErrKeyRevisionMismatch) {
		verdicts, err = c.add(ctx, key, jsontext.Value(event.Data))
	}
	if err == nil && len(verdicts) == len(judges) {
		err = c.decide(ctx, key, event.Subject, verdicts)
	}
	if err != nil {
		return err
	}
	return msg.Ack()
}

// add appends a verdict to its review's KV entry as raw JSON. So each verdict is parsed twice: to validate it, and again to decide.
func (c *recipeConsumer) add(ctx context.Context, key string, verdict jsontext.Value) (verdicts []jsontext.Value, err error) {
	var revision uint64
	entry, err := c.state.Get(ctx, key)
	if err == nil {
		revision = entry.Revision()
		err = json.Unmarshal(entry.Value(), &verdicts)
	}
	if err != nil && !errors.Is(err, jetstream.ErrKeyNotFound) {
		return nil, err
	}
	verdicts = append(verdicts, verdict)
	value, err := json.Marshal(verdicts)
	if err == nil {
		_, err = c.state.Update(ctx, key, value, revision)
	}
	return verdicts, err
}

func (c *recipeConsumer) decide(ctx context.Context, key, review string, verdicts []jsontext.Value) error {
	rules, err := panel.New().Open(aggregate.Brief{Settings: events.Settings{Size: len(judges)}})
	if err != nil {
		return err
	}
	var hearing aggregate.Hearing
	var seats []events.Judge
	for _, text := range verdicts {
		seat := aggregate.Seat{Status: events.Counted, Verdict: new(events.Verdict), Heard: true}
		if err := seat.Verdict.UnmarshalJSON(text); err != nil {
			return err
		}
		if seat.Word, err = rules.Check(seat.Verdict); err != nil {
			return err
		}
		seat.Judge = seat.Verdict.Judge
		hearing.Seats = append(hearing.Seats, seat)
		seats = append(seats, events.Judge{Judge: seat.Judge, Status: seat.Status, Verdict: seat.Word, Summary: seat.Verdict.Reasoning})
	}
	ruling := rules.Decide(hearing)
	d := &events.Decision{
		Review: review, Judges: seats, Outcome: ruling.Outcome, Gate: ruling.Gate, Reason: ruling.Reason,
		Findings: ruling.Findings, Suggestions: ruling.Suggestions, NextSteps: ruling.NextSteps,
	}
	if d.Detail, err = json.Marshal(ruling.Detail); err != nil {
		return err
	}
	event, err := events.New("urn:recipe", key, review, d)
	if err != nil {
		return err
	}
	body, err := event.MarshalJSON()
	if err == nil {
		_, err = c.js.Publish(ctx, c.prefix+key, body, jetstream.WithMsgID(key))
	}
	return err
}
