package report

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/lists"
	doc "github.com/gavel/gavel/internal/report/document"
)

// presentGeneric lays out the fields that every decision has, and the detail as its policy presents it.
func presentGeneric(d *events.Decision) layout {
	own, presented := ownPresentation(d)
	return layout{
		kind:   heading("⚖️", cmp.Or(own.Kind, "Review")),
		result: own.Result,
		votes:  tally(d, Capital),
		body: func() []doc.Block {
			detail := ownSections(own)
			if !presented {
				detail = []doc.Block{doc.Section(heading("🧮", "Details"), detailTable(d.Detail))}
			}
			return slices.Concat([]doc.Block{verdicts(d, verdictStyle)}, detail, pointSections(d))
		},
		brief: func() []doc.Block {
			figures := []fact{votesFact(d)}
			for _, f := range own.Facts {
				figures = append(figures, fact{f.Name, f.Value})
			}
			return slices.Concat([]doc.Block{facts(d, figures...)}, topFindings(d),
				[]doc.Block{topJudges(d, verdictStyle), top("Next steps", fewLines, d.NextSteps, textEntry)})
		},
	}
}

// ownPresentation asks the decision's policy to present its detail. If the policy panics, only its part of the report is lost.
func ownPresentation(d *events.Decision) (own aggregate.Presentation, presented bool) {
	defer func() { _ = recover() }()
	if presenter, ok := engine.Policy(d.Policy, d.PolicyVersion).(aggregate.Presenter); ok {
		return presenter.Present(d), true
	}
	return own, false
}

func ownSections(own aggregate.Presentation) []doc.Block {
	var figures []doc.Block
	for _, f := range own.Facts {
		if f.Value != "" {
			figures = append(figures, doc.Entry(doc.Join(label(f.Name), doc.Words(f.Value))))
		}
	}
	blocks := []doc.Block{doc.Section(heading("🧮", "Details"), doc.Bullets(figures...))}
	for _, s := range own.Sections {
		content := append(doc.Prose(s.Text), doc.Bullets(entries(s.List)...), ownTable(s.Table))
		blocks = append(blocks, doc.Section(doc.Text(s.Heading), content...))
	}
	return blocks
}

// ownTable takes the first row as the column names, and gives every other row that many cells.
func ownTable(table [][]string) doc.Block {
	if len(table) == 0 || len(table[0]) == 0 {
		return doc.Block{}
	}
	var rows [][]doc.Line
	for _, texts := range table[1:] {
		cells := make([]doc.Line, len(table[0]))
		for i := range min(len(cells), len(texts)) {
			cells[i] = doc.Words(texts[i])
		}
		rows = append(rows, cells)
	}
	return doc.Table(table[0], rows)
}

// detailTable shows the members of a detail whose type is not known here.
func detailTable(detail json.RawMessage) doc.Block {
	var members map[string]json.RawMessage
	if json.Unmarshal(detail, &members) != nil {
		return doc.Block{}
	}
	var rows [][]doc.Line
	for _, name := range lists.SortedKeys(members) {
		var text string
		value := doc.Code(string(members[name]))
		if json.Unmarshal(members[name], &text) == nil {
			value = doc.Words(text)
		}
		if value.String() != "" {
			rows = append(rows, []doc.Line{doc.Text(Phrase(name)), value})
		}
	}
	return doc.Table([]string{"Name", "Value"}, rows)
}
