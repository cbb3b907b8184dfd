package importer

import (
	"bufio"
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/events/wording"
	"github.com/gavel/gavel/internal/ingest/evallog"
	"github.com/gavel/gavel/internal/lib/lists"
)

// Vote is one row of a vote table.
type Vote struct {
	Place Place
	Item  string
	Judge string
	// Vote is in lower case. An empty cell is events.VerdictFailed, unless the row has a score.
	Vote string
	// Gold, Reasoning and Score come from optional columns of those names. Gold is in lower case.
	Gold      string
	Reasoning string
	Score     *float64
	// Model and PromptVersion come from the optional columns model and prompt_version.
	Model, PromptVersion string
	// BothOrders says that this vote stands for two rows, as in events.Verdict.
	BothOrders bool

	order order
	// moot is as in evallog.Vote.
	moot bool
	// unasked says that the table has a column for each judge, and that this item's row has no vote at all.
	unasked bool
}

// Votes reads a vote table or an evaluation tool's results. Of a judge's rows for one item, only the last counts.
// With JudgeColumns, it leaves out the items that have only empty cells.
func (o Options) Votes(name string) ([]Vote, error) {
	c, err := o.sniffFile(name)
	if err != nil {
		return nil, err
	}
	votes, err := o.votesIn(c, placeOf(name))
	votes = slices.DeleteFunc(votes, func(v Vote) bool { return v.unasked })
	if err == nil && len(votes) == 0 {
		return nil, placeOf(name).Errorf("the judges' columns have no votes")
	}
	return votes, err
}

// sniffFile reads a file that should be a table or an evaluation's results. Both are read whole, so it closes the file before it returns.
func (o Options) sniffFile(name string) (c content, err error) {
	err = o.withFile(name, func(in *bufio.Reader, place Place) (err error) {
		c, err = o.sniffAs(in, place, sniff)
		return err
	})
	return c, err
}

func (o Options) votesIn(c content, place Place) ([]Vote, error) {
	switch {
	case c.table != nil:
		return c.table.lastVotes()
	case c.evaluated == nil:
		return nil, place.missingHeader("item,judge,vote")
	}
	return lists.FlatMap(c.evaluated, func(item evallog.Item) []Vote { return o.evalVotes(item, place) }), nil
}

// lastVotes returns the rows that no later row replaces. With an error it returns the rows above the faulty one.
// It then leaves out those that have an order, because the other row of the pair may be further down.
func (t *table) lastVotes() ([]Vote, error) {
	var votes []Vote
	var ordered pairs
	err := t.votes(func(vote Vote, _ int) {
		if vote.order == noOrder {
			votes = append(votes, vote)
		} else {
			ordered.add(vote)
		}
	})
	if err == nil {
		votes = append(votes, ordered.votes()...)
	}
	seat := func(v Vote) [2]string { return [2]string{v.Item, events.Fold(v.Judge)} }
	return withoutReplaced(votes, seat, func(_, _ Vote) {}), err
}

// voteColumn returns the column that every row must have: vote, or score if the table has only scores.
func (t *table) voteColumn() string {
	if t.has(columnScore) && !t.has(columnVote) {
		return columnScore
	}
	return columnVote
}

// votes calls add with each vote and the offset of its row.
func (t *table) votes(add func(vote Vote, offset int)) error {
	wanted := []string{columnItem, columnJudge, t.voteColumn()}
	if t.judges != nil {
		wanted = append(wanted[:1], t.judgeColumns...)
	}
	found := false
	err := t.each(wanted, func(r row) error {
		found = true
		return t.rowVotes(r, func(vote Vote) { add(vote, r.offset) })
	})
	if err == nil && !found {
		return t.body.place.at(0).Errorf("the table has no rows under its header; check the step that writes it")
	}
	return err
}

// rowVotes calls add with each of a row's votes.
func (t *table) rowVotes(r row, add func(Vote)) error {
	if t.judges != nil {
		return t.wideVotes(r, add)
	}
	vote, err := r.vote(t.voteColumn())
	if err == nil {
		add(vote)
	}
	return err
}

// word returns a vote or a label in a normal form, so that differences of case, Unicode form or a final full stop do not make a new label.
func (r row) word(column string) string {
	word := events.Fold(norm.NFKC.String(r.get(column)))
	if bare := strings.TrimSuffix(word, "."); bare != "" && !strings.Contains(bare, ".") {
		return bare
	}
	return word
}

// decimalComma matches a number such as 7,5. It does not match 1,234, where the comma may separate thousands.
var decimalComma = regexp.MustCompile(`^(-?\d+),(\d{1,2})$`)

// outOfTen matches the end of a score such as "8/10". Other fractions are refused, as they are in a verdict event.
var outOfTen = regexp.MustCompile(`(?i) *(?:/|out of) *10$`)

var (
	// failureCell matches what programs and spreadsheets write in place of a result. It leaves out words
	// such as "none", which may be the name of a class; the vote policy decides about those.
	failureCell = regexp.MustCompile(`(?i)^(nan|error(:.*)?|#(n/a|(error|value|ref|num|name|null|div/0)[!?]))$`)
	// noNumber matches the ways of writing that there is no number.
	noNumber = regexp.MustCompile(`(?i)^([+-]?(nan|inf|infinity|∞)|n/a|[-–—]*)$`)
)

// isNoScore reports whether a cell of the score column says that the judge gave none.
func isNoScore(cell string) bool {
	opening, _, _ := strings.Cut(cell, ":")
	return cell == "" || noNumber.MatchString(cell) || failureCell.MatchString(cell) || events.StanceOf(opening) == events.StanceFailed
}

func (r row) vote(column string) (Vote, error) {
	v := Vote{
		Place: r.place, Item: r.get(columnItem), Judge: r.get(columnJudge), Vote: r.word(columnVote),
		Gold: r.word(columnGold), Reasoning: r.get(columnReasoning),
		Model: wording.ClipWithin(r.get(columnModel), events.MaxNameBytes), PromptVersion: wording.ClipWithin(r.get(columnPrompt), events.MaxNameBytes),
	}
	if cell := r.get(columnOrder); cell != "" {
		v.order = orders[events.Fold(cell)]
		v.Vote = v.order.answerAt(v.Vote)
	}
	if failureCell.MatchString(v.Vote) {
		v.Vote = events.VerdictFailed
	}
	if v.Item == "" || v.Judge == "" {
		return v, r.place.Errorf("the row needs both an item and a judge; fill them in or remove the row")
	}
	if slices.Index(r.columns, column) >= len(r.cells) {
		return v, r.place.Errorf("the row ends before its %s; leave the cell empty for a judge that gave none", column)
	}
	cell := r.get(columnScore)
	if isNoScore(cell) {
		v.Vote = cmp.Or(v.Vote, events.VerdictFailed)
		return v, nil
	}
	points := outOfTen.ReplaceAllString(cell, "")
	score, err := strconv.ParseFloat(decimalComma.ReplaceAllString(points, "$1.$2"), 64)
	if err != nil || math.IsNaN(score) || math.IsInf(score, 0) {
		return v, r.place.Errorf("the score %.40q is not a number; write one such as 7.5", cell)
	}
	v.Score = &score
	return v, nil
}
