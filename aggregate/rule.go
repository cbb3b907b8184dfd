package aggregate

import (
	"cmp"
	"strings"

	"github.com/gavel/gavel/aggregate/internal/rule"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/lists"
)

// CheckRule reports what is wrong with the text of a rule. The empty text is no rule, and is fine.
func CheckRule(text string) error {
	_, err := compileRule(text)
	return err
}

func compileRule(text string) (*rule.Rule, error) {
	if text == "" {
		return nil, nil
	}
	return rule.Compile(text)
}

// JoinRules returns a rule that holds only if both of these do. Either may be empty.
//
// A text that is not a valid rule by itself is returned alone, so that it is refused where it is used.
// If it were joined, a text such as "true) || (true" would cancel the other rule.
func JoinRules(first, second string) string {
	switch {
	case second == "" || first == second || CheckRule(first) != nil:
		return first
	case first == "" || CheckRule(second) != nil:
		return second
	}
	return bracket(first) + " && " + bracket(second)
}

func bracket(text string) string {
	// A comment runs to the end of its line.
	if strings.Contains(text, "//") {
		text += "\n"
	}
	return "(" + text + ")"
}

// checkRuleKept refuses to change the policy that a pipeline's rule was written for. Another policy would give its words other meanings.
func checkRuleKept(pipeline, opened events.Settings) error {
	policy := events.Fold(pipeline.Policy)
	if pipeline.Rule == "" || policy == "" || opened.Policy == "" || opened.Policy == policy {
		return nil
	}
	return events.Invalid.Errorf("policy is %q, but this pipeline has a rule for the %s policy; leave policy out", opened.Policy, policy)
}

// applyRule evaluates the team's rule on a decision, records the result, and takes away a pass if the rule does not
// hold. It also evaluates the rule for a failed gate, because the follow-ups may yet turn that into a pass.
func (r *Review) applyRule(d *events.Decision) {
	if r.rule == nil || d.Gate == events.GateNone {
		return
	}
	unmet, err := r.rule.Evaluate(r.facts(d))
	d.Rule = &events.RuleResult{Holds: len(unmet) == 0 && err == nil, Unmet: unmet, PolicyOutcome: d.Outcome}
	if err != nil {
		d.Rule.Error = err.Error()
	}
	if d.Rule.Holds {
		return
	}
	if d.Gate != events.GatePass {
		d.Reason += " " + d.Rule.Explain()
		return
	}
	d.Reason = d.Rule.Explain() + " The policy alone would have passed it: " + d.Reason
	if len(unmet) > 0 {
		d.Outcome = events.OutcomeRuleFailed
		d.Gate = events.GateFail
		d.NextSteps = []string{"Meet the rule, then run the review again under a new id."}
	} else {
		d.Outcome = events.OutcomeNoDecision
		d.Gate = events.GateNone
		d.NextSteps = []string{"Correct the rule, or supply what it reads, then run the review again under a new id."}
	}
}

func (r *Review) facts(d *events.Decision) *rule.Facts {
	findings := d.Findings
	// Some policies list no findings. A rule against findings must still see those that the judges raised.
	if len(findings)+len(d.Dismissed) == 0 {
		hearing := r.hearing()
		findings = hearing.Merge(hearing.Findings())
	}
	facts := &rule.Facts{
		Outcome: d.Outcome, Tally: d.Tally, Missing: d.Missing, Scores: map[string]float64{},
		Findings:  lists.Map(findings, findingFacts),
		Dismissed: lists.Map(d.Dismissed, func(dismissed events.Dismissed) rule.Finding { return findingFacts(dismissed.Finding) }),
		Context:   r.opened.Context, Detail: d.Detail,
	}
	for _, seat := range r.seats {
		if seat.Judge == "" {
			continue
		}
		judge := rule.Judge{Name: events.Fold(seat.Judge), Status: string(seat.Status)}
		if seat.Voted() {
			judge.Verdict = events.Fold(cmp.Or(seat.Word, seat.Verdict.Verdict))
			judge.Model = seat.Verdict.Model
			if seat.Verdict.Score != nil {
				facts.Scores[judge.Name] = *seat.Verdict.Score
			}
			if r.stance(seat).Approves() {
				facts.Approved = append(facts.Approved, judge.Name)
			}
		}
		facts.Judges = append(facts.Judges, judge)
	}
	return facts
}

func (r *Review) stance(seat Seat) events.Stance {
	if reader, ok := r.rules.(StanceReader); ok {
		return reader.Stance(seat.Verdict)
	}
	return events.StanceOf(cmp.Or(seat.Word, seat.Verdict.Verdict))
}

func findingFacts(p events.Point) rule.Finding {
	// A policy may rank a finding below what a judge said of it. A rule sees the worse of the two.
	severity := cmp.Or(p.Priority, worstSeverity(p.Sources), events.Medium)
	if stated := worstSeverity(p.Sources); stated.Rank() > severity.Rank() {
		severity = stated
	}
	return rule.Finding{
		Title: p.Title, Severity: string(severity), Theme: events.Fold(p.Theme), Path: events.CleanPath(p.Path), MustFix: p.MustFix,
		Standing: string(cmp.Or(p.Standing, events.StandingReported)), Judges: lists.Map(p.Judges, events.Fold),
	}
}
