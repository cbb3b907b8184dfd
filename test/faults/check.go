//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// output is what the checker reads of any event that gavel writes.
type output struct {
	ID, Type, Subject string
	Data              struct {
		Trigger, Outcome, Gate  string
		Pipeline, Request, Role string
		Items                   []struct{ ID string }
		Detail                  struct{ Winner string }
		Judges                  []struct{ Judge, Status, Verdict string }
		Evidence                []uint64
		OpenedAt                time.Time `json:"opened_at"`
		DecidedAt               time.Time `json:"decided_at"`
		Sequence                uint64
		Gates                   map[string]int
	}
}

type checker struct {
	counts
	examples []string

	// once holds the outputs that must occur only once per review or batch. The key is the event type and the review or batch.
	once     map[[2]string]output
	refusals map[uint64]bool
	// asked has the roles that each review's requests went to, in order.
	asked map[string][]string
}

func (c *checker) note(count *int, format string, args ...any) {
	*count++
	if *count <= 3 {
		c.examples = append(c.examples, fmt.Sprintf(format, args...))
	}
}

func check(reviews []*review, s streams) *checker {
	c := &checker{once: map[[2]string]output{}, refusals: map[uint64]bool{}, asked: map[string][]string{}}
	c.reviews = len(reviews)
	c.readOutputs(slices.Concat(s.decisions, s.notices))
	for key, o := range c.once {
		if o.Type == "gavel.decision.v1" && !s.delivered[o.ID] {
			c.note(&c.lost, "the decision on %s has not been delivered", key[1])
		}
	}
	logs := c.readLog(reviews, s.log)
	gates := map[string]map[string]int{}
	for _, r := range reviews {
		gate := c.checkReview(r, r.ending(logs))
		if gates[r.batch] == nil {
			gates[r.batch] = map[string]int{}
		}
		gates[r.batch][gate]++
	}
	for batch := range batches(reviews) {
		summary, ok := c.take("gavel.batch.v1", batch)
		maps.DeleteFunc(summary.Data.Gates, func(_ string, count int) bool { return count == 0 })
		if ok && !maps.Equal(summary.Data.Gates, gates[batch]) {
			c.note(&c.wrong, "%s counts %v, and its decisions are %v", batch, summary.Data.Gates, gates[batch])
		}
	}
	for key := range c.once {
		c.note(&c.wrong, "%s has a %s that it should not", key[1], key[0])
	}
	for sequence := range c.refusals {
		c.note(&c.wrong, "sequence %d was refused, and should not have been", sequence)
	}
	return c
}

func (c *checker) readOutputs(messages []message) {
	bodies := map[string]string{}
	for _, m := range messages {
		var o output
		if err := json.Unmarshal(m.body, &o); err != nil {
			c.note(&c.wrong, "%s: %v", m.subject, err)
			continue
		}
		// Requests, refusals and amendments may come again, but only unchanged.
		earlier, resent := bodies[o.ID]
		if resent && earlier != string(m.body) {
			c.note(&c.wrong, "two different events have the id %s", o.ID)
		}
		bodies[o.ID] = string(m.body)
		key := [2]string{o.Type, o.Subject}
		switch _, again := c.once[key]; {
		case o.Type == "gavel.refused.v1":
			c.refusals[o.Data.Sequence] = true
		case resent && (o.Type == "gavel.request.v1" || strings.HasPrefix(m.subject, "gavel.amended.")):
		case o.Type == "gavel.request.v1":
			c.asked[o.Subject] = append(c.asked[o.Subject], o.Data.Role)
		case again:
			c.note(&c.doubled, "%s has a second %s, at sequence %d", o.Subject, o.Type, m.sequence)
		default:
			c.once[key] = o
		}
		if o.Type == "gavel.decision.v1" {
			c.decisions++
		}
	}
}

// readLog sorts the log by review, and checks that it has each acknowledged event where the server said.
func (c *checker) readLog(reviews []*review, log []message) map[*review][]stored {
	type planned struct {
		*review
		*event
	}
	byBody := map[string]planned{}
	bySequence := map[uint64]*event{}
	logs := map[*review][]stored{}
	for _, r := range reviews {
		for _, e := range r.events {
			byBody[e.body] = planned{r, e}
		}
	}
	settings := settingsInForce{}
	for _, m := range log {
		c.changes += settings.read(m)
		if p, ok := byBody[string(m.body)]; ok && strings.HasSuffix(m.subject, "."+p.pipeline+"."+p.sender) {
			bySequence[m.sequence] = p.event
			s := stored{p.event, m, settings.passing(m)}
			logs[p.review] = append(logs[p.review], s)
			if p.earlier != nil && p.role == opens {
				logs[p.earlier] = append(logs[p.earlier], s)
			}
			c.events++
		}
	}
	for _, p := range byBody {
		for _, sequence := range p.acknowledged {
			c.acknowledged++
			if bySequence[sequence] != p.event {
				c.note(&c.lost, "an event of %s was acknowledged at sequence %d, and is not there", p.name(), sequence)
			}
		}
	}
	return logs
}

// take returns an expected output and removes it from once. Whatever is left in once at the end was not expected.
func (c *checker) take(kind, subject string) (output, bool) {
	o, ok := c.once[[2]string{kind, subject}]
	delete(c.once, [2]string{kind, subject})
	if !ok {
		c.note(&c.lost, "%s has no %s", subject, kind)
	}
	return o, ok
}
