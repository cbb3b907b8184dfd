package aggregate

import (
	"github.com/gavel/gavel/events"
)

// Presenter is a Policy that says how reports show its decisions. Without it, they list the members of the detail.
type Presenter interface {
	// Present must not change the decision. The detail may be absent or
	// incomplete, if the review was cancelled or the decision was cut to fit a message.
	Present(*events.Decision) Presentation
}

// Presentation is a policy's own part of a report. All of it is plain text, which gavel escapes for each format.
type Presentation struct {
	// Kind starts the report's title, as in "Release Check".
	Kind string
	// Result follows the outcome, in reports and in lists. It is not shown when nothing was decided.
	Result string
	// Facts are short figures. Slack shows the first three.
	Facts []Fact
	// Sections come between the verdicts and the findings. Slack leaves them out.
	Sections []Section
}

// Fact is a short figure with its name. One with no value is not shown.
type Fact struct{ Name, Value string }

// Section is a heading over a text, a list and a table, each of which may be empty.
type Section struct {
	Heading, Text string
	List          []string
	// Table has the names of the columns in its first row.
	Table [][]string
}

// Scorer is implemented by rules that say how scorecards measure their judges. Without it,
// labels and verdicts are read as pass or fail, and compared with the gate.
type Scorer interface {
	// Truth returns the right answer according to a review's label, which has been through
	// events.Fold. It returns "" to have the label read as pass or fail.
	Truth(label string) string
	// Result returns the answer that a decision gave, in the same terms that Truth uses. It may read the outcome, the
	// gate and the detail.
	Result(*events.Decision) string
	// Vote returns what a verdict chose, which is compared with the other
	// judges' votes, and its answer, which is compared with the truth. Either may be "".
	Vote(v *events.Verdict, truth string) (vote, answer string)
}

// VoteCounter is implemented by rules whose outcome never depends on the judges' findings or reasoning.
// Their scorecards are quicker, and gavel calibrate can learn weights from their reviews.
type VoteCounter interface {
	// CountsVotes is a marker method. It is never called.
	CountsVotes()
}

// StanceReader is implemented by rules whose params say what a verdict means, such as a list of the labels that pass.
// Without it, the verdict's word is read with events.StanceOf.
type StanceReader interface {
	// Stance says whether a counted verdict approves. A team's rule reads it, so a change needs a new version of the policy.
	Stance(*events.Verdict) events.Stance
}
