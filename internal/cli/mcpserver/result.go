package mcpserver

import (
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/agent"
	"github.com/gavel/gavel/internal/agent/inbox"
	"github.com/gavel/gavel/internal/report"
)

// mostFindings keeps a result within what a host lets a tool return.
const mostFindings = 50

// summary is a review's line in a list.
type summary struct {
	Review  string          `json:"review"`
	Title   string          `json:"title"`
	Policy  string          `json:"policy"`
	Phase   aggregate.Phase `json:"phase" jsonschema:"open, consulting, following_up or finished"`
	Gate    events.Gate     `json:"gate" jsonschema:"pass, fail, or none while there is no decision to act on"`
	Outcome string          `json:"outcome,omitempty"`
}

// reviewResult is a review as it stands.
type reviewResult struct {
	summary
	Next     string    `json:"next" jsonschema:"what to do now"`
	Due      []string  `json:"due,omitempty" jsonschema:"the judges to run now"`
	Question *question `json:"question,omitempty"`

	Reason       string              `json:"reason,omitempty"`
	Judges       []seat              `json:"judges,omitempty"`
	Findings     []finding           `json:"findings,omitempty" jsonschema:"merged, the worst first"`
	MoreFindings int                 `json:"more_findings,omitempty" jsonschema:"how many were left out"`
	Items        []events.ClosedItem `json:"items,omitempty" jsonschema:"triage: those that are settled"`
	SupersededBy string              `json:"superseded_by,omitempty"`
	Overridden   string              `json:"overridden,omitempty" jsonschema:"who set the gate, and why"`
	Usage        *events.Usage       `json:"usage,omitempty" jsonschema:"without cost_usd, the cost is unknown"`

	Detail json.RawMessage `json:"detail,omitempty" jsonschema:"the policy's own result"`
	Report string          `json:"report,omitempty" jsonschema:"the decision as Markdown"`
}

type seat struct {
	Judge   string            `json:"judge"`
	Status  events.SeatStatus `json:"status"`
	Verdict string            `json:"verdict,omitempty"`
}

type finding struct {
	ID       string          `json:"id"`
	Title    string          `json:"title"`
	Priority events.Level    `json:"priority"`
	MustFix  bool            `json:"must_fix"`
	Path     string          `json:"path,omitempty"`
	Line     int             `json:"line,omitempty"`
	Standing events.Standing `json:"standing,omitempty"`
	Judges   []string        `json:"judges,omitempty"`
}

func summaryOf(s aggregate.Summary) summary {
	return summary{Review: s.Review, Title: s.Title, Policy: s.Policy, Phase: s.Phase, Gate: cmp.Or(s.StandingGate(), events.GateNone), Outcome: s.Outcome}
}

func resultOf(status *aggregate.Status) *reviewResult {
	r := &reviewResult{summary: summaryOf(status.Summary), Due: agent.DueJudges(status), Question: questionOf(status), SupersededBy: status.SupersededBy}
	for _, j := range status.Judges {
		if j.Status != events.Missing || status.Phase != aggregate.Open {
			r.Judges = append(r.Judges, seat{j.Judge, j.Status, j.Verdict})
		}
	}
	if d := status.Decision; d != nil {
		r.Reason = d.Reason
		r.Usage = d.Usage
		for _, p := range d.Findings[:min(len(d.Findings), mostFindings)] {
			r.Findings = append(r.Findings, finding{p.ID, p.Title, p.Priority, p.MustFix, p.Path, p.Line, p.Standing, p.Judges})
		}
		r.MoreFindings = len(d.Findings) - len(r.Findings)
	}
	if closed := status.FollowUps; closed != nil {
		r.Items = closed.Items
		r.Usage = closed.Usage
	}
	if n := len(status.Overrides); n > 0 {
		r.Overridden = status.Overrides[n-1].By + ": " + status.Overrides[n-1].Reason
	}
	r.Next = nextStep(r)
	return r
}

// fullResultOf adds the parts that are too long to repeat after every call.
func fullResultOf(status *aggregate.Status) *reviewResult {
	r := resultOf(status)
	if d := status.Decision; d != nil {
		r.Detail = d.Detail
		r.Report = report.Markdown(d)
	}
	r.Next = nextStep(r)
	return r
}

// nextStep tells the agent what to do next. The agent will obey it, so it must never include text from a review.
func nextStep(r *reviewResult) string {
	switch q := r.Question; {
	case r.SupersededBy != "":
		return "A later attempt has replaced this review. Go by that one."
	case len(r.Due) > 0:
		return "For each judge under due: call get_prompt, run the judge, and call submit_verdict."
	case r.Phase == aggregate.Open:
		return "The seats have no names. Choose a name for each judge, call get_prompt, run the judge, and call submit_verdict."
	case q != nil && q.Role == events.RoleUser:
		return "Ask the user about each of the question's items, and pass on their choices with answer_question."
	case q != nil && q.Role == events.RoleImplementer:
		return "Implement the question's item, test first, or for a refactoring with tests that pass before and after. Report the result with answer_question."
	case q != nil:
		return fmt.Sprintf("The %s must answer. Call get_prompt with no judge, have it answered, and call answer_question.", q.Role)
	case r.Report == "":
		return "The review is finished. Call show_review for the report."
	}
	return "Show the user the report."
}

// question is a request, with only the items that have no answer yet.
type question struct {
	Review  string               `json:"review"`
	Request string               `json:"request"`
	Role    events.Role          `json:"role"`
	Choices []string             `json:"choices,omitempty"`
	Items   []events.RequestItem `json:"items,omitempty"`
	Problem string               `json:"problem,omitempty" jsonschema:"why the last answer was sent back"`
}

func questionOf(status *aggregate.Status) *question {
	if status.Request == nil {
		return nil
	}
	r := inbox.Unanswered(status)
	return &question{Review: status.Review, Request: r.Request, Role: r.Role, Choices: r.Choices, Items: r.Items, Problem: r.Problem}
}
