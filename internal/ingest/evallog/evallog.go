// Package evallog reads the results of evaluation tools as votes: promptfoo's JSON output, and Inspect AI's logs.
//
// An error, a missing score or a value that cannot be understood is a judge that failed.
// A run that did not finish is refused, because its missing items would otherwise go unnoticed.
package evallog

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/unicode/norm"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/events/wording"
	"github.com/gavel/gavel/internal/lib/jsondoc"
)

// The words of the votes.
const (
	pass = "pass"
	fail = "fail"
)

// Item is one output of the model under test, and the votes on it.
type Item struct {
	ID    string
	Votes []Vote
	// Overall is the tool's result for the item as one vote, with no judge.
	Overall Vote
}

// Vote is what one assertion or scorer said.
type Vote struct {
	Judge string
	// Vote is pass, fail or events.VerdictFailed. It is empty for a score on a scale of the user's own.
	Vote      string
	Reasoning string
	Score     *float64
	// Moot marks a pass that must not count, because the item failed an exact check or most of its model graders.
	Moot bool
}

// Recognize reports whether a JSON object is one of the formats.
func Recognize(n *jsondoc.Node) bool { return isInspect(n) || isPromptfoo(n) || isPromptfooRow(n) }

// Read returns the items of a JSON object that Recognize accepts.
func Read(n *jsondoc.Node) ([]Item, error) {
	switch {
	case isInspect(n):
		return readInspect(n.JSON())
	case isPromptfoo(n):
		return readPromptfoo(n)
	}
	return nil, errors.New("promptfoo's JSON Lines do not say whether the run finished; write the results with `--output results.json`")
}

func unmarshal(data []byte, into any) error {
	// Allow invalid UTF-8: a program that truncates a model's output can leave half a surrogate pair.
	return json.Unmarshal(data, into, jsontext.AllowInvalidUTF8(true))
}

func failed(judge, why string) Vote {
	return Vote{Judge: judge, Vote: events.VerdictFailed, Reasoning: brief(why)}
}

func passIf(passed bool) string {
	if passed {
		return pass
	}
	return fail
}

// brief cuts a reasoning short. It returns a copy, so that the long text can be freed.
func brief(reasoning string) string {
	return strings.Clone(wording.ClipBytes(strings.TrimSpace(reasoning), 2000))
}

// name turns a text into an id that is short enough to follow a batch's id. A text that is cut ends in a hash, so that ids stay distinct.
func name(text string) string {
	const longest = 100
	// Tables are read as NFC too, so that a label matches its item.
	text = norm.NFC.String(text)
	text = strings.Join(strings.FieldsFunc(text, func(c rune) bool { return c <= ' ' || c >= 0x7f && c <= 0xa0 }), " ")
	if len(text) <= longest {
		return text
	}
	return fmt.Sprintf("%s %.6x", wording.ClipBytes(text, longest-20), sha256.Sum256([]byte(text)))
}

// names hands out names that are unique even when case is ignored. It maps each name to its number of uses.
type names map[string]int

func (used names) unique(text string) string {
	base := name(text)
	unique := base
	for used[events.Fold(unique)] > 0 {
		used[events.Fold(base)]++
		unique = fmt.Sprintf("%s (%d)", base, used[events.Fold(base)])
	}
	used[events.Fold(unique)]++
	return unique
}

// overall combines an item's votes. The result is a pass only if every vote is.
func overall(votes []Vote) Vote {
	result := Vote{Vote: pass}
	for _, v := range votes {
		switch v.Vote {
		case pass:
		case fail:
			return Vote{Vote: fail, Reasoning: v.Judge + ": " + v.Reasoning}
		default:
			result = failed("", v.Judge+" neither passed nor failed it. "+v.Reasoning)
		}
	}
	return result
}
