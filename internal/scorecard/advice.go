package scorecard

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gavel/gavel/events"
	doc "github.com/gavel/gavel/internal/report/document"
	"github.com/gavel/gavel/internal/scorecard/learn"
)

// fewLabels is the number of labels below which the user is warned. An accuracy's interval is then about twenty points wide or more.
const fewLabels = 50

// Summary gives the cross-validated accuracies in a sentence. Without labels, it says how often the rule differs from the majority.
func (c Calibration) Summary() string {
	if c.Escalation != nil {
		return c.Escalation.summary(c.Card.unit(), c.Card.Labelled)
	}
	if c.Learned == nil {
		return fmt.Sprintf("The learned rule's result differs from the majority's on %s of %s.", number(c.Changed), count(c.Card.Reviews, c.Card.unit()))
	}
	text := fmt.Sprintf("On %ss that it has not seen, the learned rule is right %s of the time, against %s for the majority",
		c.Card.unit(), percent(c.Learned.Rate), percent(c.Majority.Rate))
	if c.Best != nil {
		text += " and " + percent(c.Best.Rate) + " for the best judge"
	}
	if c.Stages {
		return text + "." + c.savings()
	}
	return text + "."
}

// Warnings are what a user must know before using the rule.
func (c Calibration) Warnings() (all []string) {
	warn := func(when bool, format string, args ...any) {
		if when {
			all = append(all, fmt.Sprintf(format, args...))
		}
	}
	labels := c.Card.Labelled
	warn(!c.Supervised, "This rule was learned without labels, by Dawid-Skene, which trusts judges who agree. That helps with independent "+
		"human raters, and can hurt with models that share their mistakes: it can do worse than the majority. Labels tell the two apart, and give decisions a confidence.")
	warn(labels > 0 && labels < leastLabels, "Too few labels (%d) to learn or test a rule, so they were ignored; give at least %d.", labels, leastLabels)
	warn(labels >= leastLabels && labels < fewLabels, "With only %s the accuracies are rough; a few hundred make them firm.", count(labels, "label"))
	warn(c.Learned != nil && c.Learned.Count < c.Majority.Count, "The learned rule did worse than the plain majority here; keep the majority until there are more labels.")
	warn(c.Best != nil && c.Best.Of == c.Learned.Of && c.Learned.Count < c.Best.Count, "The best judge alone did better than the learned rule here.")
	warn(labels > 0 && !slices.ContainsFunc(c.Card.Judges, func(j Judge) bool { return j.Accuracy != nil && j.Accuracy.Count > 0 }),
		"No vote matches its label; check that the labels use the same words as the votes.")
	warn(c.CutShort > 0, "Stages ended %s before every judge had voted. The later judges were seen only on the hard ones, "+
		"which misleads the rule and its figures; learn from reviews that asked everyone.", count(c.CutShort, c.Card.unit()))
	unpriced := len(c.Card.Judges) - len(c.Costs)
	warn(c.Staged != nil && len(c.Costs) > 0 && unpriced > 0, "No cost is known for %s, so the other judges' mean cost is used; give it with --cost.", count(unpriced, "judge"))
	warn(c.Omitted > 0, "To fit in one event, the params leave out what was learned of the rarest votes (%s pairs of a judge and a label); those count as a typical judge's.", number(c.Omitted))
	warn(c.Crowded > 0, "A review seats at most %d judges, and %s had more; those were learned from, but cannot be decided.", events.MaxSeats, count(c.Crowded, c.Card.unit()))
	return all
}

// Document lays the calibration out for a terminal or Markdown.
func (c Calibration) Document() doc.Document {
	title := "Calibration"
	if c.Card.Pipeline != "" {
		title += " of " + c.Card.Pipeline
	}
	blocks := []doc.Block{doc.Paragraph(doc.Text(c.Card.scope()).In(doc.Muted)), doc.Paragraph(doc.Text(c.Summary()))}
	for _, warning := range c.Warnings() {
		blocks = append(blocks, doc.Notice(doc.Text(warning)))
	}
	return doc.New(doc.Text(title), append(blocks,
		doc.Section(doc.Textf("Accuracy, by %d-fold cross-validation", learn.Folds), c.accuracy()),
		doc.Section(doc.Text("Accuracy beside calls and cost, held out"), c.efforts()),
		doc.Section(doc.Text("Stated confidence against observed, held out"), c.reliability()),
		doc.Section(doc.Text("Stages"), c.stages()),
		doc.Section(doc.Text("The rule"), c.rule()...),
		doc.Section(doc.Text("Params"), c.params()...),
	)...)
}

func (c Calibration) accuracy() doc.Block {
	if c.Learned == nil {
		return doc.Paragraph()
	}
	rows := [][]doc.Line{rateRow(doc.Text("Learned").Bold(), c.Learned, toneBeside(c.Learned, c.Majority))}
	if c.Best != nil {
		rows = append(rows, rateRow(doc.Text("Best judge"), c.Best, ""))
	}
	return rateTable("Rule", append(rows, rateRow(doc.Text("Majority"), c.Majority, "")))
}

func (c Calibration) rule() []doc.Block {
	switch {
	case c.Kind == learn.DawidSkene && !c.Supervised:
		return []doc.Block{doc.Paragraph(doc.Text("Dawid-Skene: for each judge, how likely each vote is under each label."))}
	case c.Kind != learn.Weights:
		how := map[learn.Kind]string{learn.DawidSkene: "Dawid-Skene, held to the labels", learn.Table: "logistic regression"}
		return []doc.Block{doc.Paragraph(doc.Textf("How likely each label is, given each judge's vote, learned by %s. It did clearly better than one weight per judge.", how[c.Kind]))}
	case len(c.Weights) == 0:
		return []doc.Block{doc.Paragraph(doc.Text("Every vote is the same, so there is nothing to weigh."))}
	}
	weights := c.Weights
	if c.Params.Weights != nil {
		weights = c.Params.Weights
	}
	judges := slices.SortedFunc(maps.Keys(weights), func(a, b string) int { return cmp.Or(cmp.Compare(weights[b], weights[a]), cmp.Compare(a, b)) })
	var rows [][]doc.Line
	for _, judge := range judges[:min(len(judges), mostRows)] {
		row := []doc.Line{doc.Text(judge), doc.Textf("%.2f", weights[judge])}
		if weights[judge] < 0 {
			row[1] = doc.Join(row[1].In(doc.Bad), doc.Text(" (beside the others, its vote counts against its choice)").In(doc.Muted))
		}
		rows = append(rows, row)
	}
	blocks := []doc.Block{doc.Table([]string{"Judge", "Weight"}, rows)}
	if rest := len(judges) - len(rows); rest > 0 {
		blocks = append(blocks, note("%s more, with less weight.", number(rest)))
	}
	return blocks
}

func (c Calibration) params() []doc.Block {
	const longestShown = 1200
	use := doc.Paragraph(doc.Text("Save them with "), doc.Code("--format json > params.json"), doc.Text(". Use them with "),
		doc.Code("gavel decide --policy vote --params params.json"), doc.Text(", or as a pipeline's params."))
	text, _ := json.Marshal(c.Params) // they have been encoded before, so this cannot fail
	if len(text) > longestShown {
		return []doc.Block{doc.Paragraph(doc.Textf("They are %s, too long to show here.", count(len(text), "byte"))), use}
	}
	return []doc.Block{{Kind: doc.KindListing, Lines: listing(doc.EscapeControls(text))}, use}
}

// listing formats JSON with a line for each param, judge and stage. It breaks long lines between values.
// Otherwise a terminal might break one inside a name, and a copy of it would not be valid.
func listing(text []byte) (lines []string) {
	const width = 76
	var indented bytes.Buffer
	_ = json.Indent(&indented, text, "", "  ") // the text is valid
	inList := false
	for line := range strings.SplitSeq(indented.String(), "\n") {
		words := strings.TrimLeft(line, " ")
		depth := (len(line) - len(words)) / 2
		inList = inList && words != "{"
		last := len(lines) - 1
		switch continues := inList || depth > 2 || depth == 2 && words[0] == '}'; {
		case !continues:
			lines = append(lines, line)
		case !strings.HasSuffix(lines[last], ","):
			lines[last] += words
		case len(lines[last])+len(words) >= width:
			lines = append(lines, "      "+words)
		default:
			lines[last] += " " + words
		}
		inList = strings.HasSuffix(words, "[") || inList && words[0] != ']'
	}
	return lines
}
