package aggregate

import (
	"cmp"
	"fmt"
	"maps"
	"strings"
	"time"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/gavel/gavel/aggregate/internal/prose"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/events/wording"
	"github.com/gavel/gavel/internal/lib/lists"
)

// newDecision completes a ruling with all that is the same under every policy.
func (r *Review) newDecision(ruling Ruling, at time.Time) *events.Decision {
	d := &events.Decision{
		Pipeline: r.key.Pipeline, Review: r.key.Review, Title: r.title,
		Policy: r.policy.Name, PolicyVersion: r.policy.Version, RulesVersion: r.core.stamp, Settings: r.settings,
		Revision: r.revision, Supersedes: r.opened.Supersedes, Batch: r.batch, SupersededBy: r.supersededBy,
		Outcome: ruling.Outcome, Gate: ruling.Gate, Reason: ruling.Reason, Trigger: r.trigger,
		Judges: r.judges(), Tally: map[string]int{}, Usage: r.usage(),
		Findings: ruling.Findings, Suggestions: ruling.Suggestions, Strengths: ruling.Strengths, NextSteps: ruling.NextSteps,
		Evidence: r.evidence.sequences(), EvidenceDigest: r.evidence.digest(),
		OpenedAt: r.openedAt, DecidedAt: at,
	}
	maps.Copy(d.Tally, ruling.Tally)
	for _, seat := range r.seats {
		if seat.Word != "" {
			d.Tally[seat.Word]++
		}
	}
	if !r.nothingToJudge() {
		d.Missing = len(r.seats) - lists.Count(r.seats, Seat.Voted)
		d.Degraded = d.Missing > 0 && d.Trigger != events.TriggerCertain
	}
	if d.Missing > 0 {
		d.Reason = r.whoIsMissing() + " " + d.Reason
	}
	if ruling.WeighsDismissals {
		d.Dismissed = ruling.Dismissed
	} else {
		r.setAside(d)
	}
	r.core.linkSuggestions(d.Findings, d.Suggestions)
	if ruling.Detail != nil {
		var err error
		d.Detail, err = jsonv2.Marshal(ruling.Detail, jsonv2.Deterministic(true), jsontext.AllowInvalidUTF8(true))
		if err != nil {
			d.Detail = nil
			d.Outcome = events.OutcomeNoDecision
			d.Gate = events.GateNone
			d.Reason = prose.Sentence("The policy failed", err.Error())
		}
	}
	r.applyRule(d)
	resolved := r.core.compareWithPrevious(d.Findings, r.standingPrevious())
	// With no result, do not report findings as resolved: the judge who raised one before may simply be missing this time.
	if d.Gate != events.GateNone {
		d.Resolved = resolved
	} else {
		r.unconfirmed = resolved
	}
	return d
}

func (r *Review) judges() []events.Judge {
	judges := make([]events.Judge, 0, len(r.seats))
	for _, seat := range r.seats {
		if seat.Judge == "" {
			continue
		}
		judge := events.Judge{Judge: seat.Judge, Status: seat.Status, HeardAt: seat.heardAt, InheritedFrom: seat.inheritedFrom, Usage: seat.Usage()}
		if v := seat.Verdict; v != nil {
			judge.Verdict = cmp.Or(v.Verdict, seat.Word)
			judge.Summary = v.Reasoning
			judge.Score = v.Score
			judge.Model = v.Model
			judge.PromptVersion = v.PromptVersion
			judge.Partial = v.Partial
			judge.BothOrders = v.BothOrders
		}
		if seat.cause != "" {
			judge.Summary = strings.TrimSpace(seat.cause + " " + judge.Summary)
		}
		if seat.refusal != "" {
			judge.Refusal = seat.refusal
			judge.Summary = cmp.Or(judge.Summary, prose.Sentence("Its verdict was refused", seat.refusal))
		}
		judges = append(judges, judge)
	}
	return judges
}

// whoIsMissing is the first sentence of a decision that lacks a vote.
func (r *Review) whoIsMissing() string {
	var parts []string
	for _, seat := range r.seats {
		switch {
		case seat.Voted() || seat.Judge == "":
		case seat.Status != events.Missing:
			parts = append(parts, fmt.Sprintf("%s (%s)", seat.Judge, seat.Status))
		case seat.refusal != "":
			parts = append(parts, fmt.Sprintf("%s (verdict refused: %s)", seat.Judge, seat.refusal))
		default:
			parts = append(parts, seat.Judge)
		}
	}
	if free := lists.Count(r.seats, func(s Seat) bool { return s.Judge == "" }); free > 0 {
		parts = append(parts, wording.Count(free, "seat")+" that no judge took")
	}
	if r.trigger == events.TriggerCertain {
		return "No vote from " + prose.FullList(parts) + "; waiting could not have changed the outcome."
	}
	return "No vote from " + prose.FullList(parts) + "."
}
