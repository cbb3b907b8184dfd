package importer

import (
	"bytes"
	"errors"
	"iter"
	"regexp"
	"strings"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/events/wording"
	"github.com/gavel/gavel/internal/ingest/reply"
	"github.com/gavel/gavel/internal/lib/jsondoc"
)

// ParseVerdict reads the one verdict in what a judge printed, by the rules for a judge's file.
// name is what errors call the output. The verdict's Judge is empty unless the output names one.
func ParseVerdict(name string, output []byte) (*events.Verdict, error) {
	place := Place{File: name}
	c, err := readContent(decode(bytes.NewReader(output)), place)
	switch {
	case err != nil && !errors.Is(err, errUnknown):
		return nil, err
	case c.verdict != nil:
		return c.verdict, nil
	case c.objects != nil:
		return onlyVerdict(c.objects, place)
	}
	return nil, place.Errorf("%w", reply.ErrNoVerdict)
}

func onlyVerdict(all iter.Seq2[object, error], place Place) (*events.Verdict, error) {
	var only *events.Verdict
	for o, err := range all {
		if errors.Is(err, errStray) {
			continue
		}
		if err != nil {
			return nil, err
		}
		v, err := verdictOf(o)
		switch {
		case err != nil:
			return nil, err
		case v != nil && only != nil:
			return nil, o.place.Errorf("this is a second verdict; give one")
		case v != nil:
			only = v
		}
	}
	if only == nil {
		return nil, place.Errorf("%w", reply.ErrNoVerdict)
	}
	return only, nil
}

// ParseAnswer reads the one JSON object in what an agent printed in a role other than the judge's.
// Items that come as a list are keyed by their ids.
func ParseAnswer(name string, output []byte) (*jsondoc.Node, error) {
	place := Place{File: name}
	c, err := sniff(decode(bytes.NewReader(output)), place)
	if err != nil {
		return nil, err
	}
	if c.verdict != nil {
		return nil, errors.New(c.verdict.Reasoning)
	}
	only, err := c.onlyObject(place, "one JSON object")
	if err != nil {
		return nil, err
	}
	if c.reply != nil {
		if err := c.reply.CheckAnswer(); err != nil {
			return nil, place.explain(err)
		}
	}
	return only.Node, reply.KeyItems(only.Node)
}

var (
	firstJSONLine = regexp.MustCompile(`(?m)^\[?\{`)
	// judgesWords matches text that is probably part of a judge's answer, and not a notice printed by the agent's program.
	judgesWords = regexp.MustCompile("(?i)verdict|reject|```|~~~|<\\w|[:>]\\s*$")
)

// sessionAfterNotices finds a coding agent's output below lines such as "Loaded cached credentials."
func sessionAfterNotices(whole block) (block, bool) {
	at := firstJSONLine.FindStringIndex(whole.text)
	if at == nil || judgesWords.MatchString(whole.text[:at[0]]) {
		return block{}, false
	}
	session := block{whole.text[at[0]:], whole.place.at(1 + strings.Count(whole.text[:at[0]], "\n"))}
	for first, err := range session.objects() {
		return session, err == nil && reply.StartsSession(first.Node)
	}
	return block{}, false
}

// sniffSession takes a coding agent's last message out of its output. If the run failed, the judge has failed.
func sniffSession(all iter.Seq2[object, error], place Place) (content, error) {
	var session reply.Session
	for event, err := range all {
		switch {
		case errors.Is(err, errStray): // a notice on standard error, if the two streams were joined
		case errors.Is(err, errCutShort):
			session.CutOff()
		case err != nil:
			return content{}, err
		case event.Has(reply.VerdictKeys...):
			return content{}, event.place.Errorf("this verdict follows a coding agent's output; give each a file")
		default:
			session.Add(event.Node)
		}
	}
	message, failure := session.Result()
	if failure != "" {
		failed := &events.Verdict{Verdict: events.VerdictFailed, Reasoning: wording.ClipWithin(failure, 1000), Usage: session.Usage()}
		return content{verdict: failed, fromAgent: true, usage: session.Usage()}, nil
	}
	message, err := readText(strings.NewReader(message), place)
	if err != nil {
		return content{usage: session.Usage()}, err
	}
	c, err := sniffReply(block{message, place.at(1)})
	c.fromAgent = true
	c.usage = session.Usage()
	return c, err
}
