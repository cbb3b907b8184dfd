package scorecard

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/csv"
	"io"
	"slices"

	"github.com/gavel/gavel/internal/ingest/importer"
	doc "github.com/gavel/gavel/internal/report/document"
)

const (
	pickedRandom = "random"
	// cardSuggestions is how many a scorecard lists.
	cardSuggestions = 6
)

// Suggestion is a review that is worth a label.
type Suggestion struct {
	Item string `json:"item"`
	// Picked is "random" for the sample that measures accuracy, or "disputed".
	Picked string `json:"picked"`
	// Gold is the label of a review that was picked as disputed before, and has now come up in the random sample.
	Gold string `json:"gold,omitempty"`
}

// Suggest returns up to n reviews to label next. At least half are a random sample, and the rest are the most disputed.
//
// The sample goes by a hash of the id, so it is the same on every run and does not depend on
// the votes. It may include disputed reviews, because otherwise it would lean towards the easy ones.
func Suggest(h History, n int) []Suggestion {
	type candidate struct {
		*Review
		rank    [sha256.Size]byte
		dissent float64
	}
	var pool []candidate
	for i := range h.Reviews {
		if r := &h.Reviews[i]; r.ID != "" && r.Truth == "" && !r.Unusable {
			pool = append(pool, candidate{r, sha256.Sum256([]byte(r.ID)), r.dissent()})
		}
	}
	slices.SortFunc(pool, func(a, b candidate) int { return bytes.Compare(a.rank[:], b.rank[:]) })
	n = min(n, len(pool))
	random := (n + 1) / 2
	disputed := slices.DeleteFunc(slices.Clone(pool[random:]), func(c candidate) bool { return c.dissent == 0 || c.Label != "" })
	slices.SortStableFunc(disputed, func(a, b candidate) int { return cmp.Compare(b.dissent, a.dissent) })
	disputed = disputed[:min(len(disputed), n-random)]
	// If there are too few disputed reviews, grow the random sample. A disputed review that it reaches moves to the sample.
	for ; random+len(disputed) < n; random++ {
		disputed = slices.DeleteFunc(disputed, func(c candidate) bool { return c.Review == pool[random].Review })
	}
	all := make([]Suggestion, 0, n)
	for _, c := range pool[:random] {
		all = append(all, Suggestion{Item: c.ID, Picked: pickedRandom, Gold: c.Label})
	}
	for _, c := range disputed {
		all = append(all, Suggestion{Item: c.ID, Picked: importer.PickedDisputed})
	}
	return all
}

// dissent is the share of the votes that are not for the commonest answer.
func (r *Review) dissent() float64 {
	most, all := 0, 0
	for _, n := range r.tally() {
		most = max(most, n)
		all += n
	}
	return float64(all-most) / float64(max(all, 1))
}

// WriteSuggestions writes a label table whose gold column is to be filled in.
func WriteSuggestions(w io.Writer, all []Suggestion) error {
	rows := [][]string{{"item", "gold", "picked"}}
	for _, s := range all {
		rows = append(rows, []string{importer.LabelCell(s.Item), importer.LabelCell(s.Gold), s.Picked})
	}
	return csv.NewWriter(w).WriteAll(rows)
}

// SetDisputedAside excludes the reviews that were picked as disputed from the accuracy figures, which they would
// bias. It does nothing if every review has a label, since the labels are then not a sample.
func (h History) SetDisputedAside(disputed func(*Review) bool) {
	if !h.Partial && !slices.ContainsFunc(h.Reviews, func(r Review) bool { return r.Truth == "" && !r.Unusable }) {
		return
	}
	for i := range h.Reviews {
		if r := &h.Reviews[i]; disputed(r) {
			r.DisputedTruth = r.Truth
			r.Truth = ""
		}
	}
}

// onDisputed returns the panel's accuracy on the labels that were set aside.
func onDisputed(reviews []Review) *Rate {
	var right counter
	for _, r := range reviews {
		if r.DisputedTruth != "" {
			r.Truth = r.DisputedTruth
			right.addChance(r.credit())
		}
	}
	return right.rate()
}

func (c Scorecard) labelNext() (blocks []doc.Block) {
	if d := c.Panel.OnDisputed; d != nil {
		blocks = append(blocks, doc.Paragraph(doc.Textf("On the %s labelled as disputed, the panel is right %s of the time. They are in no other figure.", count(d.Of, c.unit()), percent(d.Rate))))
	}
	var rows [][]doc.Line
	for _, s := range c.LabelNext {
		rows = append(rows, []doc.Line{doc.Text(s.Item), doc.Text(s.Picked)})
	}
	if rows == nil {
		return blocks
	}
	return append(blocks, doc.Table([]string{"Label next", "Picked"}, rows),
		note("Only random picks measure accuracy. --suggest 50 prints a table to fill in, which keeps the two kinds apart."))
}
