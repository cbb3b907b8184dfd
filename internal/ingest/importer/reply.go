package importer

import (
	"bufio"
	"cmp"
	"errors"
	"iter"
	"slices"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/ingest/reply"
	"github.com/gavel/gavel/internal/lib/jsondoc"
)

// readContent reads both files and agents' output. It turns a reply into one verdict for each judge, or an error.
func readContent(in *bufio.Reader, place Place) (content, error) {
	c, err := sniff(in, place)
	if err != nil || c.reply == nil {
		return c, err
	}
	resolved, err := resolveReply(c.reply, place)
	switch {
	case !errors.Is(err, reply.ErrNoVerdict):
		return resolved.withUsage(c.usage), err
	case c.fromAgent:
		return content{}, place.Errorf("the agent's last message: %w", err)
	default:
		return content{}, place.Errorf("%w text: it has no JSON object, no **Verdict:** line and no header row with the columns item, judge and vote; `gavel decide --help` lists the formats", errUnknown)
	}
}

// resolveReply works out what a reply says. JSON that is not a verdict counts only if the reply has no verdict.
func resolveReply(text *reply.Text, place Place) (content, error) {
	found, err := sortJSON(text, place)
	if err != nil {
		return content{}, err
	}
	if len(found.byJudge) > events.MaxSeats && text.HasProse() {
		return content{}, place.Errorf("there are more than %d verdicts with other text between them; remove that text", events.MaxSeats)
	}
	var chosen []object
	for _, answers := range found.byJudge {
		i, err := text.Choose(answers)
		if err != nil {
			return content{}, place.explain(err)
		}
		if i >= 0 {
			chosen = append(chosen, object{answers[i].Object, place.at(answers[i].Line)})
		}
	}
	switch {
	case len(chosen) > 1:
		return content{objects: sequence(found.ownInputs, chosen, found.unknown)}, nil
	case len(chosen) == 1:
		return content{objects: sequence(found.ownInputs, chosen)}, nil
	case len(found.inputs) > 0 && !text.HasVerdictLabel():
		return content{objects: sequence(found.inputs)}, nil
	}
	v, err := text.Markdown()
	switch {
	case err == nil:
		return content{verdict: v}, nil
	case !errors.Is(err, reply.ErrNoVerdict):
		return content{}, place.explain(err)
	case found.badSample != nil:
		return content{}, found.badSample
	case len(found.unknown) > 0:
		return content{objects: sequence(found.unknown)}, nil
	}
	return content{}, err
}

// replyJSON is the JSON of a reply, sorted by what it is.
type replyJSON struct {
	byJudge [][]reply.Answer
	// index finds a judge's answers in byJudge.
	index map[answerKey]int
	// inputs are the objects in one of gavel's other formats. ownInputs are those that are not quoted. unknown are in no known format.
	inputs, ownInputs, unknown []object
	// badSample is the first error from JSON that has no verdict member, and so may only be a sample.
	badSample error
}

// answerKey says whose verdict an answer is, and on what. One file may have a verdict for each key.
type answerKey struct{ judge, review, item string }

func sortJSON(text *reply.Text, place Place) (*replyJSON, error) {
	found := &replyJSON{index: map[answerKey]int{}}
	for _, json := range text.JSON {
		var all []object
		for o, err := range (block{json.Text, place.at(json.Line)}).objects() {
			switch {
			case err == nil:
				all = append(all, o)
			case json.Sample:
				found.badSample = cmp.Or(found.badSample, err)
			default:
				return nil, err
			}
		}
		if json.IsArray() && len(all) > 0 && !slices.ContainsFunc(all, isNoFinding) {
			all = []object{findingsAsVerdict(all)}
		}
		for _, o := range all {
			if err := found.add(o, json.Quoted); err != nil {
				return nil, err
			}
		}
	}
	found.joinNameless()
	return found, nil
}

func isNoFinding(o object) bool { return kindOf(o.Node) != unknown || !reply.IsFinding(o.Node) }

func findingsAsVerdict(findings []object) object {
	list := jsondoc.Array()
	for _, finding := range findings {
		list.Append(finding.Node)
	}
	return object{jsondoc.Object().Set("findings", list), findings[0].place}
}

func (r *replyJSON) add(o object, quoted bool) error {
	if !o.Has("verdicts") {
		if err := reply.KeyItems(o.Node); err != nil {
			return o.place.Errorf("%w", err)
		}
	}
	switch kindOf(o.Node) {
	case unknown:
		if reply.Rejects(o.Node) {
			return o.place.Errorf(`this JSON reads as a rejection, but it has no "verdict"; write {"verdict": "reject"}`)
		}
		r.unknown = append(r.unknown, o)
		return nil
	case verdict, voteFile:
	default:
		r.inputs = append(r.inputs, o)
		if !quoted {
			r.ownInputs = append(r.ownInputs, o)
		}
		return nil
	}
	if o.Has("item") {
		voteAsVerdict(o)
	}
	v, err := verdictOf(o)
	if err != nil {
		return err
	}
	key := answerKey{events.Fold(v.Judge), o.Get("review").Text(), o.Get("item").Text()}
	if _, known := r.index[key]; !known {
		r.index[key] = len(r.byJudge)
		r.byJudge = append(r.byJudge, nil)
	}
	r.byJudge[r.index[key]] = append(r.byJudge[r.index[key]], reply.Answer{Object: o.Node, Verdict: v, Line: o.place.Line, Quoted: quoted})
	return nil
}

// joinNameless treats verdicts without a judge's name as coming from the file's only named judge, since one may be that judge's correction.
func (r *replyJSON) joinNameless() {
	if _, nameless := r.index[answerKey{}]; nameless && len(r.byJudge) == 2 {
		r.byJudge = [][]reply.Answer{slices.Concat(r.byJudge...)}
	}
}

func sequence(groups ...[]object) iter.Seq2[object, error] {
	return func(yield func(object, error) bool) {
		for _, o := range slices.Concat(groups...) {
			if !yield(o, nil) {
				return
			}
		}
	}
}

// explain puts the file, and the line if it is known, before a problem with a reply.
func (p Place) explain(err error) error {
	if problem, ok := errors.AsType[*reply.Error](err); ok {
		p.Line = problem.Line
	}
	return p.Errorf("%w", err)
}
