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
	// bare is an outcome, such as "decided", that does not say whether the work may go ahead. A badge shows the gate in its place.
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

// engine is set by UsePolicies. It lets a policy that is not built in present its own detail.
var engine = aggregate.New()

// UsePolicies lets the engine's policies present their decisions, if they implement
// aggregate.Presenter. Call it once, before any report is built.
func UsePolicies(e *aggregate.Engine) { engine = e }

// layout is what a policy contributes to each view of one decision. The long parts are functions, so that a
// one-line summary does not have to build them.
type layout struct {
	// kind starts the title, as in "Feature Review".
	kind doc.Line
	// result follows the outcome: the winner or the score, for example.
	result string
	// headline replaces the outcome in a brief, where the outcome alone says too little.
	headline string
	// votes is the text of the "Vote Breakdown" line. If it is empty, the line is left out.
	votes string
	// asked says how many judges a staged review asked, and up to which stage.
	asked string
	// counts are the last parts of the one-line summary. If it is nil, the counts of the votes and the findings are used.
	counts []string
	// ownOrder is set if body places the changes since the last review, the dismissed findings and the next steps itself. Otherwise Build does.
	ownOrder bool
	// body builds the sections of the full report. brief builds those of a chat message.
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
	// Labels are the words that a person can choose from to label this review.
	Labels []string `json:"labels"`
	// Confidence is the chance that the result is right, such as "93.1%".
	Confidence string `json:"confidence,omitempty"`
	// FindingsByFile says that a decision's findings are grouped by file.
	FindingsByFile bool `json:"findings_by_file,omitzero"`
	// HideQuorum is set if the page should not show the quorum, because it would mislead.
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
