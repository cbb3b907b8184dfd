package aggregate

import (
	"cmp"
	"encoding/json"
	"time"

	"github.com/gavel/gavel/events"
)

// Policy turns a review's verdicts into its decision.
//
// A policy must be a pure function of what it is given: no I/O, clock, randomness or map order. If a change can alter
// an outcome, or a figure in the detail, it needs a new Version. Keep the old one for replay.
type Policy interface {
	// Describe returns the policy's name, version and default seats.
	Describe() Description
	// Open validates a review's params and items and returns its rules. An
	// error refuses the event that would have opened the review.
	Open(Brief) (Rules, error)
}

// Revised is a policy that has had earlier versions. New registers them too, so that their reviews still replay.
type Revised interface {
	// Earlier returns every earlier version.
	Earlier() []Policy
}

// Description is what is known of a policy before any review.
type Description struct {
	Name    string
	Version int
	// Summary says in a few words what the policy decides, for the commands' help.
	Summary string
	// Judges or Size are the default seats. With neither, every review must give its own.
	Judges []string
	Size   int
	// NeedsEverySeat says that the policy needs every seat's vote unless the user states a quorum. gavel then never fills in a quorum for the user.
	NeedsEverySeat bool
	// Wording lists the members of the detail that are prose, at any depth. Replay does not compare them.
	Wording []string
}

// Brief is what a review is opened with.
type Brief struct {
	// Settings has every default filled in, and either Judges or Size.
	Settings events.Settings
	Items    []events.Item
	Context  json.RawMessage
	// Changes are the lines under review, or nil if the review was opened without them.
	Changes *events.Changes
	// QuorumStated says that Settings.Quorum is somebody's choice, and not the default.
	QuorumStated bool
	// Locked says that the pipeline is locked, so the policy must not let Context change its rules.
	Locked bool
}

// Rules are a policy as applied to one review. They may also implement
// Itemizer, Forecaster, Consulter, FollowUpper, Overruler, Scorer, StanceReader and VoteCounter.
type Rules interface {
	// Check validates one verdict event, other than "failed" and "abstain", and
	// returns its word in the tally, or "" for none. An error refuses the event,
	// except for a *NoVote, which seats the judge without a vote.
	Check(*events.Verdict) (word string, err error)
	// Decide returns the ruling. It must not change the Hearing.
	Decide(Hearing) Ruling
}

// Itemizer is implemented by rules under which judges give verdicts on items.
type Itemizer interface {
	// Pending returns the ids of the items that a judge's verdicts must cover before its seat counts as heard. If there
	// are none, the review is decided as soon as it opens.
	Pending() []string
}

// Forecaster is implemented by rules that allow close: certain.
type Forecaster interface {
	// Certain reports whether the outcome and the gate are the same whatever the unheard seats do. It is called only
	// once the quorum is met and the required judges have voted.
	Certain(Hearing) bool
}

// Consulter is implemented by rules that may ask a role before they decide.
type Consulter interface {
	// Consult returns nil to decide at once. It is not called if the review is cancelled or short of votes (see Hearing.Short).
	Consult(Hearing) Consultation
}

// FollowUpper is implemented by rules that may ask roles after they have decided.
type FollowUpper interface {
	// FollowUp returns nil if there is nothing to ask. It is not called after the outcomes no_decision and cancelled.
	FollowUp(Hearing) FollowUp
}

// Hearing is what a policy decides on: a review's seats and their verdicts at one moment.
type Hearing struct {
	// Seats has every seat, in order. One that nobody took has no Judge.
	Seats []Seat
	// Short says that the review is ending without a result, as when it lacks its quorum or a required judge, or was
	// cancelled. The core then replaces the ruling's outcome, gate and reason, so the detail and next steps must not
	// claim a result.
	Short bool
	// OpenedAt is when the log stored the event that opened the review.
	OpenedAt time.Time

	// rules are the version of the core's rules that the review uses. They are nil in a Hearing that a test has built.
	rules *ruleset
	// dismissed are the findings that Findings leaves out.
	dismissed map[origin]bool
	// review is nil in a hearing that a test has built.
	review *Review
}

// Dismissals returns, for each merged finding, the dismissal that applies to it, or nil. It is for a policy that sets
// Ruling.WeighsDismissals.
func (h Hearing) Dismissals(findings []events.Point) []*events.Dismissed {
	if h.review == nil || len(h.review.dismissed) == 0 {
		return make([]*events.Dismissed, len(findings))
	}
	return h.review.dismissalsOf(findings)
}

func (h Hearing) core() *ruleset { return cmp.Or(h.rules, latestRules) }

// Seat is one judge's place in a review.
type Seat struct {
	Judge  string
	Status events.SeatStatus
	// Word is what Check returned for the verdict.
	Word string
	// Verdict is the latest, with the items of earlier ones merged in. It is nil when Status is Missing.
	Verdict *events.Verdict
	// Heard says that nothing more is awaited from the seat.
	Heard bool

	heardAt  time.Time
	refusal  string
	refusals int
	// cause says why the policy did not count the verdict.
	cause string
	// inheritedFrom names the attempt that the verdict was given in, if not this one.
	inheritedFrom string
	// bytes is the size of the events that make up the verdict.
	bytes int
	// spent is the tokens, time and cost of the seat's verdicts in this attempt.
	spent events.UsageSum
}

// Voted reports whether the seat has a vote.
func (s Seat) Voted() bool { return s.Status == events.Counted }

// unfinished reports whether the seat's judge voted without finishing its review.
func (s Seat) unfinished() bool { return s.Voted() && s.Verdict.Partial }

// Ruling is a policy's part of a decision.
type Ruling struct {
	// Outcome may be events.OutcomeNoDecision, with the gate events.GateNone.
	Outcome string
	Gate    events.Gate
	// Reason is a sentence that says which rule gave the outcome. If votes are missing, the core puts a sentence about that first.
	Reason string
	// Tally gives starting counts: zero for a word that must be listed even if unused, or counts that are not one per
	// seat. The core then adds one for each seat's Word.
	Tally       map[string]int
	Findings    []events.Point
	Suggestions []events.Point
	Strengths   []events.Point
	NextSteps   []string
	// Detail is a struct of the policy's own, which is written as a JSON object.
	Detail any
	// Agreeing is the number of judges who voted for the outcome. Confidence is the chance that it is right, or 0 if
	// that is not known. A Stager sets them, and the core uses them to decide whether to ask the next stage.
	Agreeing   int
	Confidence float64
	// Conclusive says that no missing vote could change the ruling, so it stands even if the review lacks its quorum or a required judge.
	Conclusive bool
	// WeighsDismissals says that the policy has taken dismissals into account, and has moved their findings to
	// Dismissed. Otherwise the core moves them, and leaves the outcome as it is.
	WeighsDismissals bool
	Dismissed        []events.Dismissed
}

// Dialogue is a series of requests, one at a time. It may keep state in memory:
// after a restart it is rebuilt by the same calls in the same order.
type Dialogue interface {
	// Next returns the next question, or nil when the dialogue is over. It is
	// called at the start and each time that a question has been settled.
	Next() *Question
	// Answer takes an answer to the current question, from the right role, and
	// reports whether that settles it. An error refuses the answer, and must leave the dialogue unchanged.
	Answer(*events.Answer) (settled bool, err error)
	// Expire settles the current question, whose time has run out.
	Expire()
}

// Question is a policy's part of a request.
type Question struct {
	Role    events.Role
	Items   []events.RequestItem
	Choices []string
	Context json.RawMessage
	Problem string
	Timeout time.Duration
}

// Consultation is a dialogue that comes before the decision.
type Consultation interface {
	Dialogue
	// Ruling takes the place of Rules.Decide once the dialogue is over.
	Ruling() Ruling
}

// FollowUp is a dialogue that comes after the decision.
type FollowUp interface {
	Dialogue
	// Cancel settles every item that is left, so that Next returns nil.
	Cancel(reason string)
	// Standing returns the items settled so far, their summary and the gate as
	// it stands. Once the dialogue is over, that is the closed event.
	Standing() events.Closed
}
