package codereview

import (
	"fmt"
	"slices"
	"strings"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/gavel/gavel/aggregate/internal/prose"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/events/wording"
)

// Claim is the fields of an item in a request to the verifier. The item's id is the finding's, and its votes are the
// judges' own words.
type Claim struct {
	Title    string       `json:"title"`
	Severity events.Level `json:"severity"`
	Path     string       `json:"path,omitempty"`
	Line     int          `json:"line,omitzero"`
	// Blocking says that the finding fails the gate unless it is refuted.
	Blocking bool `json:"blocking"`
	// Code is the numbered lines around the finding, if the review's changes have them. A "+" marks an added line.
	Code string `json:"code,omitempty"`
}

// These bound an item at about 20 KiB.
const (
	linesAround = 20
	longestLine = 200
	longestText = 1000
	mostVotes   = 10
)

func (a *assessment) claim(p *events.Point) Claim {
	claim := Claim{Title: prose.Clip(p.Title, longestText), Severity: p.Priority, Path: p.Path, Line: p.Line, Blocking: a.blocking(p)}
	if a.changes == nil {
		return claim
	}
	if files, _ := a.changes.Locate(p.Path); len(files) == 1 {
		claim.Code = codeAround(files[0], p.Line)
	}
	return claim
}

func (c Claim) item(p *events.Point) events.RequestItem {
	// A struct of texts and numbers always has a JSON form.
	fields, _ := jsonv2.Marshal(c, jsontext.AllowInvalidUTF8(true))
	item := events.RequestItem{Item: events.Item{ID: p.ID, Fields: fields}}
	// The most severe sources must be among those that the verifier sees, since it refutes them all at once.
	sources := slices.SortedStableFunc(slices.Values(p.Sources), func(a, b events.Source) int { return compareSeverity(b, a) })
	for _, source := range sources[:min(len(sources), mostVotes)] {
		words := strings.TrimSpace(source.Text + "\n" + source.Detail)
		item.Votes = append(item.Votes, events.Vote{Judge: source.Judge, Verdict: string(severity(source)), Reasoning: prose.Clip(words, longestText)})
	}
	return item
}

// codeAround returns the lines that the diff shows near a line, or for line 0 the first that it shows.
func codeAround(file *events.ChangedFile, line int) string {
	if line <= 0 && len(file.Hunks) > 0 {
		line = file.Hunks[0].Start + linesAround
	}
	var code strings.Builder
	near := events.Lines{Start: line - linesAround, End: line + linesAround}
	for _, hunk := range file.Hunks {
		if !hunk.Lines().Overlaps(near) {
			continue
		}
		number := hunk.Start
		for text := range strings.Lines(hunk.Code) {
			if near.Has(number) {
				mark := " "
				if hunk.Adds(number) {
					mark = "+"
				}
				text = strings.TrimRight(text, "\r\n")
				fmt.Fprintf(&code, "%d%s %s\n", number, mark, wording.Head(text, longestLine))
			}
			number++
		}
	}
	return code.String()
}
