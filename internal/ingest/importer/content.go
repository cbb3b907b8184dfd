package importer

import (
	"bufio"
	"errors"
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/ingest/evallog"
	"github.com/gavel/gavel/internal/ingest/reply"
)

// errUnknown marks content that is in no known format. A mistake in a known format is a different error.
var errUnknown = errors.New("gavel does not recognise this")

// content is what a file holds: JSON objects, a table, an evaluation's results, or a judge's reply.
type content struct {
	objects iter.Seq2[object, error]
	table   *table
	// evaluated holds the items from an evaluation tool's results.
	evaluated []evallog.Item
	// reply is set for a text that has not been read as a verdict yet. Its JSON is in objects.
	reply *reply.Text
	// verdict is set for a verdict that was not written as JSON.
	verdict *events.Verdict
	// fromAgent says that the content was a coding agent's last message.
	fromAgent bool
	// usage is what that agent reported. It is set even if the message could not be read.
	usage *events.Usage
}

// block is a part of a file, and where it starts.
type block struct {
	text  string
	place Place
}

func (b block) objects() iter.Seq2[object, error] {
	s := &splitter{in: bufio.NewReader(strings.NewReader(b.text)), place: b.place}
	return s.objects
}

// sniff finds out what kind of content a file has. JSON data is then read as a stream. Tables and replies are read whole.
func sniff(in *bufio.Reader, place Place) (content, error) {
	if isZip(in) {
		return sniffZip(in, place)
	}
	if startsAsJSON(in) {
		return sniffJSON(in, place)
	}
	text, err := readText(in, place)
	if err != nil {
		return content{}, err
	}
	if strings.TrimSpace(text) == "" {
		return content{}, place.Errorf("%w", errEmpty)
	}
	whole := block{text, place.at(1)}
	if isTable(whole) {
		t, _ := findHeader(whole)
		return content{table: t}, nil
	}
	if session, ok := sessionAfterNotices(whole); ok {
		return sniffSession(session.objects(), place)
	}
	return sniffReply(whole)
}

// sniffAs reads the file as a table with a column for each judge if JudgeColumns is set. If it is not, sniffAs calls otherwise.
func (o Options) sniffAs(in *bufio.Reader, place Place, otherwise func(*bufio.Reader, Place) (content, error)) (content, error) {
	if len(o.JudgeColumns) == 0 {
		return otherwise(in, place)
	}
	t, err := readWide(in, place, o.JudgeColumns)
	return content{table: t}, err
}

// sniffJSON looks at the first object. If that may be a judge's verdict, the whole file is read as a reply,
// because the text after a verdict may withdraw it.
func sniffJSON(in *bufio.Reader, place Place) (content, error) {
	s := &splitter{in: in, place: place.at(1)}
	for first, err := range s.objects {
		all := func(yield func(object, error) bool) {
			if yield(first, err) {
				s.objects(yield)
			}
		}
		switch log := s.evalLog(first.Node); {
		case log != nil:
			return s.readEvalLog(log, place)
		case err != nil:
			return content{objects: all}, nil
		case reply.StartsSession(first.Node):
			return sniffSession(all, place)
		case !mayStartReply(first) || isLogLine(first) && slices.ContainsFunc([]string{"\n{", " {", "\r\n{", ","}, s.startsWith):
			return content{objects: all}, nil
		}
		text := strings.Repeat("\n", first.place.Line-1)
		if s.inArray {
			text += "["
		}
		rest, err := readText(in, place)
		if err != nil {
			return content{}, err
		}
		return sniffReply(block{text + string(s.text) + rest, place.at(1)})
	}
	return content{}, place.Errorf("%w", errEmpty)
}

// isLogLine reports whether a verdict names its item, or its review and judge, as a line in a file of many verdicts does.
func isLogLine(o object) bool { return o.Has("item") || o.Has("review") && hasJudge(o.Node) }

func mayStartReply(first object) bool {
	k := kindOf(first.Node)
	return k == verdict || k == voteFile || k == unknown || k == reviewFile && !first.Has("verdicts") && first.Has("items")
}

func sniffReply(whole block) (content, error) {
	text, err := reply.Parse(whole.text)
	if err != nil {
		return content{}, whole.place.explain(err)
	}
	if !text.HasVerdictLabel() && len(text.JSON) == 0 {
		for _, fence := range text.Fences {
			fenced := block{fence.Text, whole.place.at(fence.Line)}
			if t, ok := findHeader(fenced); ok {
				return content{table: t}, nil
			}
		}
	}
	return content{reply: text, objects: func(yield func(object, error) bool) {
		for _, json := range text.JSON {
			for o, err := range (block{json.Text, whole.place.at(json.Line)}).objects() {
				if !yield(o, err) {
					return
				}
			}
		}
	}}, nil
}

var fenceLine = regexp.MustCompile("(?m)^[ \t]*(?:```|~~~)")

// isTable tells a table from a reply that has a table in it. A cell may quote a judge's Markdown,
// so for a vote table only the text above the header is checked for a verdict.
func isTable(whole block) bool {
	t, ok := findHeader(whole)
	if !ok {
		return false
	}
	above := whole.text[:len(whole.text)-len(t.body.text)]
	if fenceLine.MatchString(above) {
		return false
	}
	if t.has(columnJudge) {
		return !hasVerdictLabel(above)
	}
	return !hasVerdictLabel(whole.text)
}

func hasVerdictLabel(text string) bool {
	parsed, err := reply.Parse(text)
	return err == nil && parsed.HasVerdictLabel()
}
