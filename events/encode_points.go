package events

import (
	"bytes"
	"cmp"
	"strconv"
)

// noPoints is how a decision without points writes its three lists.
var noPoints = []byte(`"findings":[],"suggestions":[],"strengths":[]`)

// marshalDecision returns what marshal does, in two thirds of the time. That saves 7% of BenchmarkReview in package panel.
// Most of a decision is points, so it writes those without reflection, and puts them into the rest.
func marshalDecision(d *Decision) ([]byte, error) {
	frame := *d
	frame.Findings = nil
	frame.Suggestions = nil
	frame.Strengths = nil
	text, err := marshal(&frame)
	before, after, found := bytes.Cut(text, noPoints)
	// A policy's params or detail may have the same members.
	if err != nil || !found || bytes.Contains(after, noPoints) {
		return marshal(d)
	}
	w := pointWriter{out: make([]byte, 0, len(text)+roomFor(d.Findings)+roomFor(d.Suggestions)+roomFor(d.Strengths))}
	w.out = append(w.out, before...)
	w.points(`"findings":[`, d.Findings)
	w.points(`,"suggestions":[`, d.Suggestions)
	w.points(`,"strengths":[`, d.Strengths)
	if w.err != nil {
		return marshal(d) // Its error names the field.
	}
	return append(w.out, after...), nil
}

// roomFor estimates the bytes of some points.
func roomFor(points []Point) (size int) {
	const pointNames, sourceNames = 150, 100
	for i := range points {
		p := &points[i]
		size += pointNames + len(p.Title) + len(p.Path) + len(p.Why)
		for j := range p.Sources {
			s := &p.Sources[j]
			size += sourceNames + 2*len(s.Judge) + len(s.Text) + len(s.Detail) + len(s.Path) + len(s.Suggestion)
		}
	}
	return size
}

// pointWriter follows the tags of Point and Source, and a test holds it to them.
// Each method takes the JSON that comes before its value.
type pointWriter struct {
	out []byte
	err error
}

func (w *pointWriter) points(before string, points []Point) {
	w.raw(before)
	for i := range points {
		w.point(&points[i])
	}
	w.out = closeWith(w.out, ']')
}

func (w *pointWriter) point(p *Point) {
	w.text(`{"id":`, p.ID)
	w.text(`,"title":`, p.Title)
	w.text(`,"theme":`, p.Theme)
	w.text(`,"priority":`, string(p.Priority))
	w.raw(`,"must_fix":`)
	w.out = strconv.AppendBool(w.out, p.MustFix)
	w.optionalText(`,"path":`, p.Path)
	w.optionalNumber(`,"line":`, p.Line)
	w.optionalText(`,"standing":`, string(p.Standing))
	w.optionalText(`,"why":`, p.Why)
	w.optionalFraction(`,"confidence":`, p.Confidence)
	w.optionalText(`,"change":`, string(p.Change))
	w.optionalText(`,"addresses":`, p.Addresses)
	w.raw(`,"judges":[`)
	for _, judge := range p.Judges {
		w.out = append(appendText(w.out, judge), ',')
	}
	w.out = closeWith(w.out, ']')
	w.raw(`,"sources":[`)
	for i := range p.Sources {
		w.source(&p.Sources[i])
	}
	w.out = closeWith(w.out, ']')
	w.raw(`},`)
}

func (w *pointWriter) source(s *Source) {
	w.text(`{"judge":`, s.Judge)
	w.number(`,"index":`, s.Index)
	w.text(`,"text":`, s.Text)
	w.optionalText(`,"detail":`, s.Detail)
	w.optionalText(`,"severity":`, string(s.Severity))
	w.optionalText(`,"category":`, s.Category)
	w.optionalText(`,"path":`, s.Path)
	w.optionalNumber(`,"line":`, s.Line)
	w.optionalText(`,"suggestion":`, s.Suggestion)
	if s.Structural {
		w.raw(`,"structural":true`)
	}
	w.optionalText(`,"tool":`, s.Tool)
	w.optionalText(`,"rule":`, s.Rule)
	w.optionalNumber(`,"end_line":`, s.EndLine)
	w.optionalText(`,"replacement":`, s.Replacement)
	w.raw(`},`)
}

func (w *pointWriter) raw(text string) { w.out = append(w.out, text...) }

func (w *pointWriter) text(before, value string) {
	w.out = appendText(append(w.out, before...), value)
}

func (w *pointWriter) number(before string, value int) {
	w.out = strconv.AppendInt(append(w.out, before...), int64(value), 10)
}

func (w *pointWriter) optionalText(before, value string) {
	if value != "" {
		w.text(before, value)
	}
}

func (w *pointWriter) optionalNumber(before string, value int) {
	if value != 0 {
		w.number(before, value)
	}
}

func (w *pointWriter) optionalFraction(before string, value float64) {
	if value == 0 {
		return
	}
	digits, err := marshal(value)
	w.err = cmp.Or(w.err, err)
	w.out = append(append(w.out, before...), digits...)
}
