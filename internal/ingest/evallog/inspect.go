package evallog

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/jsondoc"
	"github.com/gavel/gavel/internal/lib/lists"
)

// inspectLog is Inspect's EvalLog.
type inspectLog struct {
	inspectHeader
	Samples []sample `json:"samples"`
}

// inspectHeader is all that is read from an archive's header.json.
type inspectHeader struct {
	Status  string `json:"status"`
	Results struct {
		Total int `json:"total_samples"`
	} `json:"results"`
}

type sample struct {
	// ID is a number or a string.
	ID     jsontext.Value  `json:"id"`
	Epoch  int             `json:"epoch"`
	Scores members[*score] `json:"scores"`
	Error  *struct {
		Message string `json:"message"`
	} `json:"error"`
	Invalidation *struct{} `json:"invalidation"`
}

type score struct {
	Value       jsontext.Value `json:"value"`
	Explanation string         `json:"explanation"`
	Reason      string         `json:"reason"`
}

// members is a JSON object in which each member is a judge.
type members[T any] map[string]T

var errTooManyScores = fmt.Errorf("a sample has more than %d scores, which is the limit of a review's seats; score it with fewer", events.MaxSeats)

// UnmarshalJSONFrom fails past events.MaxSeats members, since a few kilobytes of an archive can unpack to millions of them.
func (m *members[T]) UnmarshalJSONFrom(in *jsontext.Decoder) error {
	if in.PeekKind() != '{' {
		return json.UnmarshalDecode(in, (*map[string]T)(m))
	}
	if _, err := in.ReadToken(); err != nil {
		return err
	}
	*m = members[T]{}
	for in.PeekKind() != '}' {
		if len(*m) == events.MaxSeats {
			return errTooManyScores
		}
		token, err := in.ReadToken()
		if err != nil {
			return err
		}
		key := token.String()
		var value T
		if err := json.UnmarshalDecode(in, &value); err != nil {
			return err
		}
		(*m)[key] = value
	}
	_, err := in.ReadToken()
	return err
}

func isInspect(n *jsondoc.Node) bool {
	spec := n.Get("eval")
	return spec.Has("task") && spec.Has("model") && n.Has("status", "plan")
}

func readInspect(data []byte) ([]Item, error) {
	var log inspectLog
	err := unmarshal(data, &log)
	if errors.Is(err, errTooManyScores) {
		return nil, errTooManyScores
	}
	if err != nil {
		return nil, fmt.Errorf("this is not a log as Inspect writes it: %w", err)
	}
	return log.items()
}

func (l *inspectLog) items() ([]Item, error) {
	switch {
	case l.Status != "success":
		return nil, fmt.Errorf("the evaluation did not finish: its status is %.40q; complete it with `inspect eval-retry`", cmp.Or(l.Status, "started"))
	case len(l.Samples) == 0:
		return nil, errors.New("the log has no samples; run Inspect without --no-log-samples")
	case len(l.Samples) < l.Results.Total:
		return nil, fmt.Errorf("the log has only %d of its %d samples; run the evaluation to the end", len(l.Samples), l.Results.Total)
	}
	votes := make([]map[string]Vote, len(l.Samples))
	for i, s := range l.Samples {
		var err error
		if votes[i], err = s.votes(); err != nil {
			return nil, err
		}
	}
	judges := l.judges(votes)
	if len(judges) == 0 {
		return nil, errors.New("no sample in the log has a score; look at its errors, or score it with `inspect score`")
	}
	if len(judges) > events.MaxSeats {
		return nil, fmt.Errorf("the log has %d kinds of score, and a review has at most %d seats; score it with fewer", len(judges), events.MaxSeats)
	}
	scaled := ownScales(votes)
	epochs := slices.ContainsFunc(l.Samples, func(s sample) bool { return s.Epoch > 1 })
	items := make([]Item, len(l.Samples))
	used := names{}
	for i, s := range l.Samples {
		id := scalar(s.ID)
		if name(id.Text()) == "" {
			return nil, fmt.Errorf("sample %d has no id; the log is damaged, so run the evaluation again", i+1)
		}
		item := &items[i]
		item.ID = id.Text()
		if epochs {
			item.ID += fmt.Sprint(" / epoch ", s.Epoch)
		}
		item.ID = used.unique(item.ID)
		for _, judge := range judges {
			vote := cmp.Or(votes[i][judge], failed(judge, s.whyUnscored()))
			if scaled[judge] && vote.Score != nil {
				vote.Vote = ""
			}
			item.Votes = append(item.Votes, vote)
		}
		item.Overall = overall(item.Votes)
	}
	return items, nil
}

// judges returns every judge that scored any sample. A judge that skipped a sample can then be recorded as failed on it.
func (l *inspectLog) judges(votes []map[string]Vote) []string {
	judges := map[string]bool{}
	scorers := map[string]bool{}
	for i, s := range l.Samples {
		for judge := range votes[i] {
			judges[judge] = true
		}
		for scorer, score := range s.Scores {
			scorers[scorer] = scorers[scorer] || score != nil && score.Value.Kind() == '{'
		}
	}
	for scorer, hasParts := range scorers {
		// A scorer with several values is not a judge itself. It appears as one only where it gave a single NaN for a sample that it could not score.
		if hasParts {
			delete(judges, name(scorer))
		}
	}
	return lists.SortedKeys(judges)
}

// ownScales returns the judges that gave any score outside 0 to 1. On such a scale, 1 is not a pass.
func ownScales(samples []map[string]Vote) map[string]bool {
	scaled := map[string]bool{}
	for _, votes := range samples {
		for judge, v := range votes {
			scaled[judge] = scaled[judge] || v.Score != nil && (*v.Score < 0 || *v.Score > 1)
		}
	}
	return scaled
}

func (s sample) whyUnscored() string {
	switch {
	case s.Error != nil:
		return cmp.Or(s.Error.Message, "the sample ended in an error")
	case s.Invalidation != nil:
		return "the sample was invalidated"
	}
	return "the sample has no score"
}

// votes returns the sample's votes by judge. A score with several values is a judge for each.
func (s sample) votes() (map[string]Vote, error) {
	votes := map[string]Vote{}
	if s.Error != nil || s.Invalidation != nil {
		return votes, nil
	}
	for scorer, score := range s.Scores {
		if score == nil {
			continue
		}
		if score.Value.Kind() != '{' {
			votes[name(scorer)] = score.vote(name(scorer), score.Value)
			continue
		}
		var parts members[jsontext.Value]
		if err := unmarshal(score.Value, &parts); err != nil || len(votes)+len(parts) > events.MaxSeats {
			return nil, errTooManyScores // it is valid JSON, so only the limit can fail
		}
		for key, part := range parts {
			judge := name(scorer + "." + key)
			votes[judge] = score.vote(judge, part)
		}
	}
	return votes, nil
}

// scalar parses a short value. It returns nil for a longer one, which cannot be an id or a grade.
func scalar(raw jsontext.Value) *jsondoc.Node {
	const longest = 64 << 10
	if len(raw) > longest {
		return nil
	}
	value, _ := jsondoc.Parse(raw)
	return value
}

// letters are the values of Inspect's CORRECT, PARTIAL, INCORRECT and NOANSWER.
var letters = map[string]float64{"C": 1, "P": 0.5, "I": 0, "N": 0}

func (s *score) vote(judge string, raw jsontext.Value) Vote {
	if s.Reason == "grader_failed" || s.Reason == "scoring_failed" || s.Reason == "excluded" {
		return failed(judge, s.Reason+" "+s.Explanation)
	}
	value := scalar(raw)
	points, known := letters[value.Text()]
	if !known {
		points, known = value.Number()
	}
	switch stance := events.StanceOf(value.Text()); {
	case known:
	case stance.Approves():
		points = 1
	case stance == events.StanceRejects:
		points = 0
	default:
		return failed(judge, fmt.Sprintf("the score %.40s is not a grade, a number, a yes or a no. %s", []byte(raw), s.Explanation))
	}
	return Vote{Judge: judge, Vote: passIf(points == 1), Reasoning: brief(s.Explanation), Score: &points}
}
