// Package board records an arbitration's result on a Kanban board that other programs own.
package board

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/gavel/gavel/aggregate/arbitration"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/atomicfile"
	"github.com/gavel/gavel/internal/lib/jsondoc"
	"github.com/gavel/gavel/internal/lib/lists"
)

const (
	agent = "gavel"
	// stage is both the policy's name and the name of the column in which a card waits for it.
	stage = "arbitration"
)

// Update moves the card whose id is the review's to the decision's next stage,
// and says in a sentence what it did. A decision moves its card only once.
func Update(path string, d *events.Decision) (did string, err error) {
	if d.Policy != stage {
		return "", fmt.Errorf("%s: a board takes %s decisions, and that on %.200q is by the %s policy; leave out --board", path, stage, d.Review, d.Policy)
	}
	if d.Gate == events.GateNone {
		return fmt.Sprintf("%s stays where it is, as there is no decision", d.Review), nil
	}
	var detail arbitration.Detail
	if err := json.Unmarshal(d.Detail, &detail); err != nil {
		return "", fmt.Errorf("read the decision's detail: %w", err)
	}
	// The detail still names the policy's winner when the team's rule has failed the gate.
	if d.Outcome == events.OutcomeRuleFailed {
		detail.Winner = nil
		detail.NextStage = arbitration.StageDevelopment
	}
	m := move{card: d.Review, to: detail.NextStage, winner: detail.Winner, comment: comment(detail), time: d.DecidedAt}
	err = atomicfile.Update(path, func(old []byte) ([]byte, error) {
		if old == nil {
			return nil, errors.New("there is no such board; check the path in --board")
		}
		document, err := jsondoc.Load(old)
		if err != nil {
			return nil, err
		}
		did, err = m.apply(document.Root)
		if err != nil {
			return nil, err
		}
		return document.Bytes()
	})
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return did, nil
}

// Check returns the error that Update would give for a wrong policy, board or card, so that the user learns of it before any agent is paid.
func Check(path, policy, card string) error {
	if policy != stage {
		return fmt.Errorf("%s: a board takes %s decisions, and this review is under the %s policy; leave out --board", path, stage, policy)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return fmt.Errorf("%w; check the path in --board", err)
	}
	document, err := jsondoc.Load(data)
	if err == nil {
		_, err = locate(document.Root, card)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// comment describes the decision. It is also how a repeated decision is recognised, so it must depend only on the result.
func comment(detail arbitration.Detail) string {
	text := "Returned: no solution can be selected."
	if detail.Winner != nil {
		text = "Selected " + *detail.Winner + "."
	}
	scores := lists.Map(detail.DevelopersScored, func(id string) string { return fmt.Sprintf("%s %v/100", id, detail.Scores[id].TotalScore) })
	if len(scores) > 0 {
		text += " Scores: " + strings.Join(scores, ", ") + "."
	}
	return text
}

// move is one decision's change to a board.
type move struct {
	card, to, comment string
	winner            *string
	time              time.Time
}

func (m move) apply(board *jsondoc.Node) (did string, err error) {
	found, err := locate(board, m.card)
	if err != nil {
		return "", err
	}
	card := found.card
	from := cmp.Or(found.column.id, card.Get("current_column").Text())
	history := cmp.Or(card.Get("history"), jsondoc.Array())
	if !history.IsArray() {
		return "", fmt.Errorf("the history of %.200q is not a list; make it one", m.card)
	}
	// Do nothing if the card's history has this decision, unless somebody has moved the card back to arbitration for another round.
	if slices.ContainsFunc(history.Elements(), m.isRecordedIn) && !strings.EqualFold(from, stage) {
		return m.card + " has this decision already", nil
	}
	to, err := found.moveTo(board, m.to)
	if err != nil {
		return "", err
	}
	card.SetText("current_column", to)
	if m.winner != nil {
		card.SetText("winning_solution", *m.winner)
	} else {
		card.Set("winning_solution", nil)
	}
	card.Set("history", history.Append(jsondoc.Object().
		SetText("timestamp", m.time.UTC().Format(time.RFC3339)).SetText("action", "moved").
		SetText("from_column", from).SetText("to_column", to).SetText("agent", agent).SetText("comment", m.comment)))
	return m.card + " moved to " + to, nil
}

func (m move) isRecordedIn(entry *jsondoc.Node) bool {
	return entry.Get("agent").Text() == agent && entry.Get("comment").Text() == m.comment
}
