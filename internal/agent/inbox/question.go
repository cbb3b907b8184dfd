package inbox

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/aggregate/codereview"
	"github.com/gavel/gavel/aggregate/triage"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/lists"
	"github.com/gavel/gavel/internal/report"
	doc "github.com/gavel/gavel/internal/report/document"
)

// Document lays out waiting requests for reading.
func Document(waiting []Waiting) doc.Document {
	sections := make([]doc.Block, len(waiting))
	for i, w := range waiting {
		facts := []string{"Pipeline " + w.Pipeline, "review " + w.Review}
		if !w.Due.IsZero() {
			facts = append(facts, "until "+w.Due.Local().Format("2006-01-02 15:04 MST"))
		}
		blocks := []doc.Block{doc.Paragraph(doc.Text(strings.Join(facts, " · ")).In(doc.Muted))}
		for _, item := range w.Items {
			blocks = append(blocks, question(w.Request, item, "")...)
		}
		sections[i] = doc.Section(heading(w.Request).Text, append(blocks, doc.Paragraph(doc.Text(strings.Join(w.Choices, ", ")).After("Choices: ")))...)
	}
	return doc.New(nil, sections...)
}

func heading(request events.Request) doc.Block {
	questions := fmt.Sprintf("%d questions", len(request.Items))
	if len(request.Items) < 2 {
		questions = "a question"
	}
	return doc.Paragraph(doc.Textf("%s: %s for the %s", cmp.Or(request.Title, request.Review), questions, request.Role).Bold())
}

// question shows an item with every judge's reasoning, so that a person can see why they differ. position is such as "[1/3] ".
func question(request events.Request, item events.RequestItem, position string) []doc.Block {
	switch {
	case request.Stage > 0:
		return lastStage(request, item)
	case request.Role == events.RoleVerifier:
		return finding(item, position)
	}
	return suggestion(item, position)
}

func itemTitle(position, id, title string, blocking bool) doc.Block {
	line := doc.Join(doc.Text(position).In(doc.Muted), doc.Join(doc.Text(id), doc.Words(title).After(": ")).Bold())
	if blocking {
		line = doc.Join(line, doc.Text(" (blocking)").In(doc.Bad))
	}
	return doc.Paragraph(line)
}

func suggestion(item events.RequestItem, position string) []doc.Block {
	// Ignore the error: an item that is not a suggestion can still be shown with its id and votes.
	s, _ := triage.ReadSuggestion(item.Item)
	facts := report.Join(" · ", strings.Join(s.Files, ", "), doc.Text(s.Impact).After("impact ").String(), doc.Text(s.Effort).After("effort ").String())
	return []doc.Block{
		itemTitle(position, s.ID, s.Title, s.Tag == triage.TagBlock),
		doc.Paragraph(doc.Words(s.Description)), doc.Paragraph(doc.Words(s.SuggestedApproach).After("Approach: ")),
		doc.Paragraph(doc.Text(facts).In(doc.Muted)), report.Votes(item.Votes),
	}
}

// finding lays out a finding for a person to verify: what the judges said, and the code around it.
func finding(item events.RequestItem, position string) []doc.Block {
	var c codereview.Claim
	// Ignore the error: the item can still be shown with its id and votes.
	_ = aggregate.ReadFields("item", item.Item.Fields, &c)
	blocks := []doc.Block{itemTitle(position, item.Item.ID, c.Title, c.Blocking), doc.Paragraph(doc.Text(report.Place(c.Path, c.Line)).In(doc.Muted)), voteList(item.Votes)}
	if c.Code != "" {
		blocks = append(blocks, doc.Listing(c.Code))
	}
	return blocks
}

// lastStage lays out a review that a person must decide: what is under review, why the judges left it open, and how they voted.
func lastStage(request events.Request, item events.RequestItem) (blocks []doc.Block) {
	for _, part := range lists.Map(report.UnderReview(request.Context), report.Material.Clip) {
		blocks = append(blocks, doc.Paragraph(doc.Text(part.Name).Bold()), doc.Listing(part.Text))
		if part.Clipped {
			blocks = append(blocks, doc.Notice(doc.Words("This is cut short; `gavel inbox --format json` has all of it.")))
		}
	}
	var fields struct {
		Title string `json:"title"`
	}
	_ = aggregate.ReadFields("item", item.Item.Fields, &fields) // cannot fail, as the core wrote these fields
	return append(blocks, doc.Paragraph(doc.Text(item.Item.ID+": ").Bold(), doc.Words(fields.Title)), voteList(item.Votes))
}

func voteList(votes []events.Vote) doc.Block {
	return doc.Bullets(lists.Map(votes, func(v events.Vote) doc.Block {
		return doc.Entry(doc.Join(doc.Text(v.Judge+" ("+v.Verdict+")"), doc.Words(v.Reasoning).After(": ")))
	})...)
}
