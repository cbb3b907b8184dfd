package importer

import (
	"cmp"
	"strings"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/jsondoc"
)

// defaultArbiter is the judge of scores that name none.
const defaultArbiter = "arbiter"

type scoreFile struct {
	verdict *events.Verdict
	object
}

// sheet is what a file says about one candidate, such as its points by category.
type sheet struct {
	candidate string
	*jsondoc.Node
}

// scoreSheets finds the members such as developer_a_score, and those of "scores" that have categories.
func scoreSheets(n *jsondoc.Node) []sheet {
	var sheets []sheet
	for name, member := range n.Members() {
		if !member.IsObject() {
			continue
		}
		suffix := strings.LastIndexAny(name, "_-")
		switch word := strings.ToLower(name[suffix+1:]); {
		case suffix > 0 && (word == "score" || word == "scores") && (isSheet(member) || developerName.MatchString(name[:suffix])):
			sheets = append(sheets, sheet{name[:suffix], member})
		case isSheet(member) && developerName.MatchString(name):
			sheets = append(sheets, sheet{name, member})
		}
	}
	for name, member := range n.Get("scores").Members() {
		if isSheet(member) {
			sheets = append(sheets, sheet{name, member})
		}
	}
	return sheets
}

func isSheet(n *jsondoc.Node) bool {
	return n.Has("categories", "syntax_structure", "functional_correctness", "code_quality")
}

// readScores reads an arbiter's points. It leaves out the totals, which the policy works out for itself.
func readScores(o object) (*events.Verdict, error) {
	v := &events.Verdict{Judge: strings.TrimSpace(o.Get("judge").Text()), Reasoning: o.Get("reasoning").Text(), Items: map[string]events.ItemVerdict{}}
	for _, s := range scoreSheets(o.Node) {
		item := events.ItemVerdict{Scores: map[string]float64{}, Notes: map[string]string{}, Reasoning: s.Get("reasoning").Text()}
		for category, value := range cmp.Or(s.Get("categories"), s.Node).Members() {
			category = events.Fold(category)
			switch category {
			case "total_score", "total", "notes", "reasoning", "developer":
				continue
			}
			points, ok := cmp.Or(value.Get("score"), value.Get("points"), value).Number()
			if !ok {
				return nil, o.place.Errorf("%.80s of %.80s must be a number of points, not %.60s", category, s.candidate, value.JSON())
			}
			item.Scores[category] = points
		}
		for category, note := range s.Get("notes").Members() {
			item.Notes[events.Fold(category)] = note.Text()
		}
		id := candidateID(s.candidate)
		if _, twice := v.Items[id]; twice {
			return nil, o.place.Errorf("%s is scored twice; keep one, or give each judge a file", id)
		}
		v.Items[id] = item
	}
	return v, nil
}

// verdicts turns the score files into verdicts. Files that name no judge are treated as coming from a single
// judge. But if two of them score the same candidate, each file becomes a separate judge, named after the file.
func (s *solutions) verdicts(judge string) []Message {
	scored := map[string]bool{}
	overlap := false
	stems := map[string]int{}
	for _, file := range s.scores {
		stems[file.place.stem()]++
		items := map[string]events.ItemVerdict{}
		for _, sheet := range scoreSheets(file.Node) {
			id := s.candidate(sheet.candidate, file.place).id
			items[id] = file.verdict.Items[candidateID(sheet.candidate)]
			if file.verdict.Judge == "" {
				overlap = overlap || scored[id]
				scored[id] = true
			}
		}
		file.verdict.Items = items
	}
	messages := make([]Message, len(s.scores))
	for i, file := range s.scores {
		name := defaultArbiter
		if overlap && stems[file.place.stem()] == 1 {
			name = cmp.Or(file.place.stem(), name)
		} else if overlap {
			name = file.place.File
		}
		file.verdict.Judge = cmp.Or(file.verdict.Judge, judge, name)
		messages[i] = Message{Place: file.place, Sender: file.verdict.Judge, Data: file.verdict}
	}
	return messages
}
