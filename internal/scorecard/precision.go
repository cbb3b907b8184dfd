package scorecard

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/aggregate/codereview"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/lists"
	doc "github.com/gavel/gavel/internal/report/document"
)

// leastChecked is the fewest checked findings from which a judge's precision becomes a param.
const leastChecked = 10

// Checked is a finding that has turned out to be real, or not to be.
type Checked struct {
	ID     string   `json:"id,omitzero"`
	Judges []string `json:"judges,omitzero"`
	Real   bool     `json:"real,omitzero"`
}

// checkedFindings returns the findings whose truth is known. A finding is real if the verifier confirmed it, or if
// it was reported in the previous attempt and is gone from this one. It is not real if it was refuted or dismissed.
func checkedFindings(status *aggregate.Status) []Checked {
	d := status.Decision
	// Skip a review whose findings have no standings. Only its dismissals would be known, so every judge would look wrong.
	if !slices.ContainsFunc(slices.Concat(d.Findings, d.Resolved), func(p events.Point) bool { return p.Standing != "" }) {
		return nil
	}
	var detail codereview.Detail
	// A detail that cannot be read confirms nothing.
	_ = json.Unmarshal(d.Detail, &detail)
	var checked []Checked
	for _, p := range d.Findings {
		dismissed := slices.ContainsFunc(status.Dismissed, func(entry *events.Dismissed) bool { return entry.Review == d.Review && isDismissalOf(entry, &p) })
		switch {
		case dismissed || p.Standing == events.StandingRefuted:
			checked = append(checked, Checked{ID: p.ID, Judges: p.Judges})
		case detail.Verification != nil && slices.Contains(detail.Verification.Confirmed, p.ID):
			checked = append(checked, Checked{ID: p.ID, Judges: p.Judges, Real: true})
		}
	}
	for _, p := range d.Resolved {
		if p.Standing == events.StandingReported {
			checked = append(checked, Checked{ID: p.ID, Judges: p.Judges, Real: true})
		}
	}
	return checked
}

func isDismissalOf(dismissal *events.Dismissed, p *events.Point) bool {
	if dismissal.Finding.ID != "" {
		return dismissal.Finding.ID == p.ID
	}
	return events.Fold(dismissal.Finding.Title) == events.Fold(p.Title)
}

// addChecked counts a finding once, however many attempts had it. It is real only if it was real in all of them.
func (s *scorer) addChecked(finding Checked) {
	for _, judge := range finding.Judges {
		j := s.record(judge)
		if j.checked == nil {
			j.checked = map[string]bool{}
		}
		wasReal, seen := j.checked[finding.ID]
		j.checked[finding.ID] = finding.Real && (wasReal || !seen)
	}
}

func (j *record) precision() *Rate {
	var c counter
	for _, isReal := range j.checked {
		c.add(isReal)
	}
	return c.rate()
}

func (c Scorecard) precision() []doc.Block {
	var rows [][]doc.Line
	for _, j := range c.Judges {
		if j.Precision != nil && len(rows) < mostRows {
			rows = append(rows, []doc.Line{
				doc.Text(j.Judge), doc.Text(percent(j.Precision.Rate)), doc.Text(number(j.Precision.Count) + " of " + number(j.Precision.Of)),
				doc.Text(percent(j.Precision.Low) + " to " + percent(j.Precision.High)).In(doc.Muted),
			})
		}
	}
	if rows == nil {
		return nil
	}
	return []doc.Block{
		doc.Table([]string{"Judge", "Real", "Findings", "95% interval"}, rows),
		note("Real: confirmed by the verifier, or reported and gone in the next attempt. Not real: refuted or dismissed."),
	}
}

// PrecisionCalibration is params for the code_review policy, and the scorecard that they come from.
type PrecisionCalibration struct {
	Params codereview.Params
	Card   Scorecard
}

// IsCodeReview reports whether most of the history's reviews are under the code_review policy.
func (h History) IsCodeReview() bool {
	n := lists.Count(h.Reviews, func(r Review) bool { return r.CodeReview })
	return 2*n > len(h.Reviews)
}

// CalibratePrecision gives a precision to each judge with enough checked findings.
func CalibratePrecision(h History) (PrecisionCalibration, error) {
	c := PrecisionCalibration{Card: Score(h), Params: codereview.Params{Precision: map[string]float64{}}}
	for _, j := range c.Card.Judges {
		if p := j.Precision; p != nil && p.Of >= leastChecked {
			// Use the low end of the interval, so that a short or lucky record is not enough for a judge's findings to be reported unconfirmed.
			c.Params.Precision[j.Judge] = max(math.Round(100*p.Low), 1) / 100
		}
	}
	if len(c.Params.Precision) == 0 {
		return c, errors.New("no judge has " + number(leastChecked) + " checked findings yet; dismiss wrong ones with `gavel dismiss`, open new attempts with --supersedes, or add a verifier")
	}
	return c, nil
}

// Summary says what the params rest on.
func (c PrecisionCalibration) Summary() string {
	return fmt.Sprintf("Learned a precision for %d of %d judges, at the low end of each interval. One with fewer than %d checked findings keeps the default.",
		len(c.Params.Precision), len(c.Card.Judges), leastChecked)
}

// Document lays the calibration out for a terminal or Markdown.
func (c PrecisionCalibration) Document() doc.Document {
	// Params hold only names and finite numbers.
	params, _ := json.MarshalIndent(c.Params, "", "  ")
	return doc.New(doc.Text("Precision of the judges of "+c.Card.Pipeline),
		doc.Paragraph(doc.Text(c.Summary())),
		doc.Section(doc.Text("Precision"), c.Card.precision()...),
		doc.Section(doc.Text("Params"), doc.Paragraph(doc.Text("Add these to the pipeline's params:")), doc.Listing(string(params))),
	)
}
