// Package policytest lets a policy's tests run reviews through the real engine.
package policytest

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
)

// Review is one review under test.
type Review struct {
	t      testing.TB
	script *aggregate.Script
	// Outputs are the events that the review has led to, oldest first.
	Outputs []events.Data
}

// Try opens a review with the JSON of an opened event, and returns the refusal if there is one.
func Try(t testing.TB, policy aggregate.Policy, opened string) (*Review, error) {
	t.Helper()
	key := aggregate.Key{Pipeline: "test", Review: "r1"}
	pipeline := aggregate.Pipeline{Settings: events.Settings{Policy: policy.Describe().Name}}
	r := &Review{t: t, script: aggregate.New(policy).Script(key, pipeline, time.Unix(1_800_000_000, 0))}
	return r, r.Try(events.SenderPipeline, Parse[events.Opened](t, opened))
}

// Version returns one version of a policy, without the others.
func Version(t testing.TB, policy aggregate.Policy, version int) aggregate.Policy {
	t.Helper()
	all := []aggregate.Policy{policy}
	if revised, ok := policy.(aggregate.Revised); ok {
		all = append(all, revised.Earlier()...)
	}
	for _, each := range all {
		if each.Describe().Version == version {
			return each
		}
	}
	t.Fatalf("%s has no version %d", policy.Describe().Name, version)
	return nil
}

// Open is like Try for a review that must open.
func Open(t testing.TB, policy aggregate.Policy, opened string) *Review {
	t.Helper()
	r, err := Try(t, policy, opened)
	if err != nil {
		t.Fatalf("open %s: %v", opened, err)
	}
	return r
}

// Try sends an event, and returns the refusal if there is one.
func (r *Review) Try(sender string, data events.Data) error {
	return r.keep(r.script.Send(sender, data))
}

// Send sends an event that must be accepted.
func (r *Review) Send(sender string, data events.Data) {
	r.t.Helper()
	if err := r.Try(sender, data); err != nil {
		r.t.Fatalf("send as %s: %v", sender, err)
	}
}

// Vote sends the JSON of a verdict that must be accepted.
func (r *Review) Vote(judge, verdict string) {
	r.t.Helper()
	r.Send(judge, Parse[events.Verdict](r.t, verdict))
}

// Expire lets the current deadline pass.
func (r *Review) Expire() {
	r.t.Helper()
	if err := r.keep(r.script.Expire()); err != nil {
		r.t.Fatal(err)
	}
}

func (r *Review) keep(result aggregate.Result, err error) error {
	for _, output := range result.Outputs {
		r.Outputs = append(r.Outputs, output.Data)
	}
	return err
}

// Status returns the review as it stands.
func (r *Review) Status() *aggregate.Status { return r.script.Review().Status() }

// Decide returns the decision and its detail, after the deadline if the review is still open.
func Decide[Detail any](r *Review) (*events.Decision, Detail) {
	r.t.Helper()
	if r.Status().Decision == nil {
		r.Expire()
	}
	d := r.Status().Decision
	return d, *Parse[Detail](r.t, string(d.Detail))
}

// Parse reads JSON that must be valid.
func Parse[T any](t testing.TB, text string) *T {
	t.Helper()
	value := new(T)
	if err := json.Unmarshal([]byte(text), value); err != nil {
		t.Fatalf("parse %s: %v", text, err)
	}
	return value
}

// Refused fails the test unless err is a refusal with this code whose message holds a text.
func Refused(t testing.TB, err error, code events.Code, text string) {
	t.Helper()
	if refusal, ok := errors.AsType[*events.Refusal](err); !ok || refusal.Code != code || !strings.Contains(refusal.Message, text) {
		t.Errorf("got %v, want the refusal %s with %q", err, code, text)
	}
}
