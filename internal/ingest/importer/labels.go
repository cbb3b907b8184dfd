package importer

import (
	"regexp"
	"strings"
)

// Label is one row of a label table.
type Label struct {
	Place Place
	Item  string
	// Gold is the right vote, in lower case.
	Gold string
	// Disputed says that the item was picked for labelling because its judges disagreed.
	Disputed bool
}

// PickedDisputed is the value of the column "picked" for a disputed item.
const PickedDisputed = "disputed"

// formulaStart matches a cell that a spreadsheet would run, with any apostrophes before it.
var formulaStart = regexp.MustCompile(`^'*[=+@-]`)

// LabelCell escapes a text so that a spreadsheet does not run it as a formula. LabelRows removes the escape.
func LabelCell(item string) string {
	if formulaStart.MatchString(item) {
		return "'" + item
	}
	return item
}

// cellText is the reverse of LabelCell.
func cellText(cell string) string {
	if formulaStart.MatchString(cell) {
		return strings.TrimPrefix(cell, "'")
	}
	return cell
}

// LabelRows reads a table with the columns item and gold, and optionally picked. It returns
// one label for each item, in order. An item whose cell is empty has no label.
func (o Options) LabelRows(name string) (labels []Label, err error) {
	o.JudgeColumns = nil // those describe the votes' table
	c, err := o.sniffFile(name)
	if err != nil {
		return nil, err
	}
	t := c.table
	if t == nil {
		return nil, placeOf(name).missingHeader("item,gold")
	}
	golds := map[string]string{}
	err = t.each([]string{columnItem, columnGold}, func(r row) error {
		l := Label{Place: r.place, Item: r.get(columnItem), Gold: r.word(columnGold), Disputed: r.word(columnPicked) == PickedDisputed}
		if t.has(columnPicked) {
			l.Item = cellText(l.Item)
			l.Gold = cellText(l.Gold)
		}
		switch earlier := golds[l.Item]; {
		case l.Item == "":
			return r.place.Errorf("the row has no item; fill it in or remove the row")
		case l.Gold == "":
		case earlier != "" && l.Gold != earlier:
			return r.place.Errorf("%.80q is labelled %.40q here and %.40q above; keep one", l.Item, l.Gold, earlier)
		// A disputed item may come up again in the random sample. Its row from the sample then replaces the disputed one.
		case earlier == "", !l.Disputed && t.has(columnPicked):
			golds[l.Item] = l.Gold
			labels = append(labels, l)
		}
		return nil
	})
	return withoutReplaced(labels, func(l Label) string { return l.Item }, func(_, _ Label) {}), err
}
