package board

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gavel/gavel/internal/lib/jsondoc"
)

// column is a list of cards or of their ids, or an object that has one under "cards".
type column struct {
	id string
	*jsondoc.Node
}

func columnsOf(board *jsondoc.Node) []column {
	var columns []column
	for id, node := range board.Get("columns").Members() {
		columns = append(columns, column{id, node})
	}
	if board.Get("columns").IsArray() {
		for _, node := range board.Get("columns").Elements() {
			columns = append(columns, column{cmp.Or(node.Get("column_id"), node.Get("id"), node).Text(), node})
		}
	}
	return columns
}

// cards returns the column's list, or nil.
func (c column) cards() *jsondoc.Node {
	if c.IsArray() {
		return c.Node
	}
	if list := c.Get("cards"); list.IsArray() {
		return list
	}
	return nil
}

func idOf(card *jsondoc.Node) string {
	return cmp.Or(card.Get("card_id"), card.Get("id"), card).Text()
}

// position is where a card is on a board.
type position struct {
	card *jsondoc.Node
	// column is the card's column, and entry is the card or its id in that column's list. Both are zero for a card that is in no column.
	column column
	entry  *jsondoc.Node
}

func locate(board *jsondoc.Node, id string) (position, error) {
	var found position
	cards := cardsAtTop(board, id)
	for _, c := range columnsOf(board) {
		for _, entry := range c.cards().Elements() {
			if idOf(entry) != id {
				continue
			}
			if found.entry != nil {
				return found, fmt.Errorf("the card %.200q is in both %.80q and %.80q; keep one", id, found.column.id, c.id)
			}
			found.column = c
			found.entry = entry
			if entry.IsObject() {
				cards = append(cards, entry)
			}
		}
	}
	switch len(cards) {
	case 0:
		return found, fmt.Errorf("there is no card %.200q; the review's id must be the card's, which --review sets", id)
	case 1:
		found.card = cards[0]
		return found, nil
	}
	return found, fmt.Errorf("the board has the card %.200q %d times; keep one", id, len(cards))
}

// cardsAtTop finds a card in the board's own list of cards, or in its object keyed by id.
func cardsAtTop(board *jsondoc.Node, id string) (cards []*jsondoc.Node) {
	top := board.Get("cards")
	for key, card := range top.Members() {
		if card.IsObject() && cmp.Or(idOf(card), key) == id {
			cards = append(cards, card)
		}
	}
	if top.IsArray() {
		cards = slices.DeleteFunc(top.Elements(), func(card *jsondoc.Node) bool { return !card.IsObject() || idOf(card) != id })
	}
	return cards
}

// moveTo puts the card's entry at the end of a column, and returns the column's id as the board spells it.
func (p position) moveTo(board *jsondoc.Node, id string) (string, error) {
	columns := columnsOf(board)
	i := slices.IndexFunc(columns, func(c column) bool { return strings.EqualFold(c.id, id) })
	switch {
	case i < 0 && p.entry == nil:
		return id, nil
	case i < 0 || p.entry != nil && !columns[i].IsObject() && !columns[i].IsArray():
		return "", fmt.Errorf("there is no column %q to move the card to; add it", id)
	}
	to := columns[i]
	if p.entry == nil || to.Node == p.column.Node {
		return to.id, nil
	}
	if to.cards() == nil {
		if to.Get("cards") != nil {
			return "", fmt.Errorf("the cards of the column %q are not a list; make them one", to.id)
		}
		to.Set("cards", jsondoc.Array())
	}
	p.column.cards().Remove(p.entry)
	to.cards().Append(p.entry)
	return to.id, nil
}
