package importer

import (
	"cmp"
	"encoding/json"
	"reflect"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/jsondoc"
)

// Override replaces what the files say by what the user asked for. Params and the
// context are replaced member by member, so that the user need not repeat the other members.
func (r *Review) Override(over events.Opened) {
	o := &r.Opened
	o.Settings = OverrideSettings(o.Settings, over.Settings)
	o.Changes = cmp.Or(over.Changes, o.Changes)
	if over.Previous != nil {
		o.Previous = over.Previous
	}
	o.Title = cmp.Or(over.Title, o.Title)
	o.Supersedes = cmp.Or(over.Supersedes, o.Supersedes)
	o.Revision = cmp.Or(over.Revision, o.Revision)
	o.Batch = cmp.Or(over.Batch, o.Batch)
	o.Context = Overlay(o.Context, over.Context)
}

// OverrideSettings returns s with each setting that over gives.
func OverrideSettings(s, over events.Settings) events.Settings {
	if over.Policy != "" && s.Policy != "" && over.Policy != s.Policy {
		// Params belong to a policy, and would be refused by another.
		s.Params = nil
	}
	if hasSeats(over) {
		s.Judges = over.Judges
		s.Size = over.Size
	}
	if over.Require != nil {
		s.Require = over.Require
	}
	s.Policy = cmp.Or(over.Policy, s.Policy)
	s.Quorum = cmp.Or(over.Quorum, s.Quorum)
	s.Close = cmp.Or(over.Close, s.Close)
	s.Timeout = cmp.Or(over.Timeout, s.Timeout)
	s.AskJudges = s.AskJudges || over.AskJudges
	s.Params = Overlay(s.Params, over.Params)
	s.Rule = aggregate.JoinRules(s.Rule, over.Rule)
	return s
}

// StatesSettings reports whether the files or the flags state a setting, and do not only imply it.
func (r *Review) StatesSettings() bool { return !reflect.ValueOf(r.Opened.Settings).IsZero() }

// StatedPolicy returns the policy that a review's settings name, or else its pipeline's. It is empty if nobody chose one.
func StatedPolicy(review, pipeline events.Settings) string {
	return cmp.Or(review.Policy, events.Fold(pipeline.Policy))
}

// Policy returns the policy that applies: the stated one, or else the one that the files imply, or else the default.
func (r *Review) Policy(pipeline events.Settings) string {
	return cmp.Or(StatedPolicy(r.Opened.Settings, pipeline), r.Implied.Policy, aggregate.DefaultPolicy)
}

// Fill returns the data of the opened event. Where neither the files nor the pipeline
// state a setting, it uses what the files' format implies.
func (r *Review) Fill(pipeline events.Settings) events.Opened {
	o := r.Opened
	if StatedPolicy(o.Settings, pipeline) == "" {
		o.Policy = r.Implied.Policy
	}
	policy := r.Policy(pipeline)
	if policy != cmp.Or(r.Implied.Policy, aggregate.DefaultPolicy) {
		return o
	}
	if !hasSeats(o.Settings) && !hasSeats(pipeline) {
		o.Judges = r.Implied.Judges
	}
	if r.Implied.Params != nil {
		if o.Params == nil && policy == events.Fold(pipeline.Policy) {
			o.Params = pipeline.Params
		}
		o.Params = Overlay(r.Implied.Params, o.Params)
	}
	return o
}

func hasSeats(s events.Settings) bool { return len(s.Judges) > 0 || s.Size != 0 }

// Overlay returns a JSON object with the members of over in place of those of
// base. Unless both are objects, it returns over, or base if there is no over.
func Overlay(base, over json.RawMessage) json.RawMessage {
	if over == nil {
		return base
	}
	// Invalid JSON gives nil, which is not an object.
	lower, _ := jsondoc.Parse(base)
	upper, _ := jsondoc.Parse(over)
	if !lower.IsObject() || !upper.IsObject() {
		return over
	}
	for name, value := range upper.Members() {
		lower.Set(name, value)
	}
	return lower.JSON()
}
