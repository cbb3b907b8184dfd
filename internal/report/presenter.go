package report

import (
	"encoding/json"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/aggregate/arbitration"
	"github.com/gavel/gavel/aggregate/codereview"
	"github.com/gavel/gavel/aggregate/panel"
	"github.com/gavel/gavel/aggregate/synthesis"
	"github.com/gavel/gavel/aggregate/triage"
	"github.com/gavel/gavel/aggregate/vote"
	"github.com/gavel/gavel/events"
	doc "github.com/gavel/gavel/internal/report/document"
)

// presenter is all that this package knows about one policy.
type presenter struct {
	layout func(*events.Decision) layout
	// mixed is the outcome that lies between approval and rejection, if there is one.
	mixed string
	// bare is an outcome that does not say whether the work may go ahead, so that a badge names the gate instead.
	bare string
	// page is the policy's part of a review's page in the console.
	page func(*aggregate.Status) Page
	// format names the policy's own JSON format, if it has one, and export converts a decision to it.
	format Format
	export func(*events.Decision) any
}

// presenters has a row for each built-in policy. Any other policy gets presentGeneric.
var presenters = map[string]presenter{
	arbitration.Name: {layout: presentArbitration, page: arbitrationPage, format: FormatArbitrationReport, export: newSelection},
	codereview.Name:  {layout: presentCodeReview, page: codeReviewPage},
	panel.Name:       {layout: presentPanel, mixed: panel.NeedsRevision},
	synthesis.Name:   {layout: presentSynthesis, mixed: synthesis.ConditionalApproval, format: FormatFinalReport, export: newFinalReport},
	triage.Name:      {layout: presentTriage},
	vote.Name:        {layout: presentVote, bare: vote.Decided, page: votePage},
}

// engine has the program's own policies, which may present their detail themselves.
var engine = aggregate.New()

// UsePolicies lets the engine's policies present their decisions, if they implement
// aggregate.Presenter. Call it once, before any report is built.
func UsePolicies(e *aggregate.Engine) { engine = e }

// layout is a policy's part of every view of one decision. The long parts
// are functions, so that a one-line summary does not pay for them.
type layout struct {
	// kind starts the title, as in "Feature Review".
	kind doc.Line
	// result follows the outcome: the winner or the score, for example.
	result string
	// headline replaces the outcome in a brief, where the outcome alone says too little.
	headline string
	// votes is the "Vote Breakdown" line, if the policy wants one.
	votes string
	// asked says how far a staged review went.
	asked string
	// counts end the one-line summary. By default they are those of the votes and the findings.
	counts []string
	// ownOrder says that the body includes the changes since the last review and the next steps, where it wants them.
	ownOrder bool
	// body is the sections of the full report, and brief those of a chat message.
	body, brief func() []doc.Block
}

func layoutOf(d *events.Decision) layout {
	present := presenters[d.Policy].layout
	if present == nil {
		present = presentGeneric
	}
	l := present(d)
	if !hasResult(d) {
		l.result = ""
		l.headline = ""
	}
	return l
}

// Page is what depends on the policy in a review's page.
type Page struct {
	// Labels are the words that a label of this review would use.
	Labels []string `json:"labels"`
	// Confidence is the chance that the result is right, such as "93.1%".
	Confidence string `json:"confidence,omitempty"`
	// FindingsByFile says that a decision's findings are grouped by file.
	FindingsByFile bool `json:"findings_by_file,omitzero"`
	// HideQuorum says that the quorum would mislead a reader.
	HideQuorum bool `json:"hide_quorum,omitzero"`
}

// PageOf returns the policy's part of a review's page.
func PageOf(s *aggregate.Status) (page Page) {
	if own := presenters[s.Policy].page; own != nil {
		page = own(s)
	}
	if len(page.Labels) == 0 {
		page.Labels = []string{string(events.GatePass), string(events.GateFail)}
	}
	return page
}

// hasResult is false for a review that was not decided, or that failed its rule.
func hasResult(d *events.Decision) bool {
	return d.Gate != events.GateNone && d.Outcome != events.OutcomeRuleFailed
}

// detailOf reads as much of a decision's detail as it can. A cancelled review has none, and a large one may have been cut.
func detailOf[T any](d *events.Decision) (detail T) {
	_ = json.Unmarshal(d.Detail, &detail)
	return detail
}
