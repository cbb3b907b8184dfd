package scorecard

import (
	"fmt"
	"math"
	"strings"

	"github.com/gavel/gavel/internal/report"
	doc "github.com/gavel/gavel/internal/report/document"
)

// summary states the error rate that can be promised, or why none can be.
func (e *Escalation) summary(unit string, labels int) string {
	test := fmt.Sprintf("Of %s held out, the judges settled %s at a confidence of %v or more, and %s of those were wrong",
		count(e.Tested, unit), number(e.Decided), e.Threshold, number(e.Wrong))
	if e.Promised {
		return fmt.Sprintf("A person is asked below a confidence of %v, which is about %s of %ss. With %.0f%% certainty, at most %s of the rest are wrong, "+
			"if new %[3]ss are like the labelled ones. %[6]s.", e.Threshold, percent(1-float64(e.Decided)/float64(e.Tested)), unit, 100*(1-risk), percent(e.MaxError), test)
	}
	cause := "there are too few labels to show it. Label more"
	if float64(e.Wrong) > e.MaxError*float64(e.Decided) {
		cause = "the judges were wrong too often even when they were sure. Add better judges, label more"
	}
	text := fmt.Sprintf("No error rate of %s can be promised: %s, or raise --max-error. %s, which bounds the rate only by %s.",
		percent(e.MaxError), cause, test, percent(e.Upper))
	if fewest := fewestLabels(e.MaxError); labels < fewest {
		text += " Even judges who never err need " + count(fewest, "label") + "."
	}
	return text + " These params ask a person about every " + unit + "."
}

// savings compares the stages with asking everyone, in a sentence.
func (c Calibration) savings() string {
	text := fmt.Sprintf(" It asks %.1f judges on average; asking all %s is right %s of the time.", c.Staged.Calls, number(int(math.Round(c.Unstaged.Calls))), percent(c.Unstaged.Right.Rate))
	if c.Unstaged.Cost > 0 {
		text += fmt.Sprintf(" The stages cost %s for 1,000 %ss, against %s.", perThousand(c.Staged), c.Card.unit(), perThousand(c.Unstaged))
	}
	return text
}

func perThousand(e *Effort) string {
	if e.Cost == 0 {
		return "unknown"
	}
	return report.Dollars(1000 * e.Cost)
}

// Reliability gives stated against observed confidence in a sentence, or "" if there is no confidence.
func (c Calibration) Reliability() string {
	if len(c.Bands) == 0 {
		return ""
	}
	parts := make([]string, len(c.Bands))
	for i, b := range c.Bands {
		parts[i] = fmt.Sprintf("%s against %s (%s)", percent(b.Stated), percent(b.Observed.Rate), count(b.Observed.Of, c.Card.unit()))
	}
	return "Stated confidence against observed accuracy, held out: " + strings.Join(parts, "; ") + "."
}

func (c Calibration) reliability() doc.Block {
	rows := make([][]doc.Line, len(c.Bands))
	for i, b := range c.Bands {
		rows[i] = rateRow(doc.Text(percent(b.Stated)), b.Observed, "")
	}
	return rateTable("Stated", rows)
}

func (c Calibration) efforts() doc.Block {
	var rows [][]doc.Line
	add := func(name string, e *Effort) {
		if e != nil && e.Right != nil {
			rows = append(rows, []doc.Line{doc.Text(name), doc.Text(percent(e.Right.Rate)).Bold(), doc.Textf("%.1f", e.Calls), doc.Text(perThousand(e))})
		}
	}
	if c.Escalation != nil {
		add("Those settled without a person", c.Staged)
	} else {
		add("In stages", c.Staged)
		add("Every judge", c.Unstaged)
	}
	return doc.Table([]string{"Asking", "Right", "Calls", "Cost of 1,000"}, rows)
}

func (c Calibration) stages() doc.Block {
	var rows [][]doc.Line
	for i, stage := range c.Params.Stages {
		who := strings.Join(stage.Judges, ", ")
		stops := "always"
		switch {
		case stage.Person:
			who = "a person"
		case stage.Size > 0:
			who = fmt.Sprintf("up to %d more of the review's judges", stage.Size)
		}
		if stage.Confidence != nil && *stage.Confidence > 0 {
			stops = fmt.Sprintf("at %v", *stage.Confidence)
		}
		rows = append(rows, []doc.Line{doc.Text(number(i + 1)), doc.Text(who), doc.Text(stops)})
	}
	return doc.Table([]string{"Stage", "Asks", "Stops"}, rows)
}
