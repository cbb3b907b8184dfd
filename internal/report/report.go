// Package report writes decisions for people and for other programs.
package report

import (
	"errors"
	"fmt"
	"io"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/gavel/gavel/events"
	doc "github.com/gavel/gavel/internal/report/document"
	"github.com/gavel/gavel/internal/report/sarif"
)

// MaxMarkdown is the most bytes in a Markdown report. GitHub takes a comment of 65,536 characters.
const MaxMarkdown = 60_000

// ErrUndecided says that a format cannot express no_decision or cancelled. Nothing was written for that review.
var ErrUndecided = errors.New("nothing was decided")

// WriteSARIF writes decisions as one SARIF file, with paths relative to root.
func WriteSARIF(w io.Writer, decisions []*events.Decision, root string) error {
	return WriteJSON(w, sarif.New(decisions, root), jsontext.WithIndent("  "))
}

// Write writes one decision.
func Write(w io.Writer, d *events.Decision, o Options) (err error) {
	if o.Format, err = ParseFormat(o.Format); err != nil {
		return err
	}
	switch o.Format {
	case FormatText, FormatMarkdown:
		return WriteDocument(w, Build(d), o)
	case FormatSARIF:
		return WriteSARIF(w, []*events.Decision{d}, o.Root)
	case FormatJSON:
		return WriteJSON(w, d)
	}
	return writeNative(w, d, o.Format)
}

// writeNative writes a format that belongs to one policy. Such a format cannot express an undecided review.
func writeNative(w io.Writer, d *events.Decision, format Format) error {
	for policy, p := range presenters {
		if p.format == format && policy != d.Policy {
			return fmt.Errorf("the %s format is for the %s policy, and review %q is under %q; choose another format", format, policy, d.Review, d.Policy)
		}
	}
	if d.Gate == events.GateNone {
		return fmt.Errorf("%w, so review %q has no %s; --format json has what is known. %s", ErrUndecided, d.Review, format, Plain(d.Reason))
	}
	return WriteJSON(w, presenters[d.Policy].export(d), jsontext.WithIndent("  "))
}

// WriteClosed writes what became of a review's items, as text, Markdown or JSON.
func WriteClosed(w io.Writer, c *events.Closed, o Options) (err error) {
	if o.Format, err = ParseFormat(o.Format); err != nil {
		return err
	}
	switch o.Format {
	case FormatJSON:
		return WriteJSON(w, c)
	case FormatText, FormatMarkdown:
		return WriteDocument(w, BuildClosed(c), o)
	}
	return fmt.Errorf("follow-ups have no %s format; choose text, markdown or json", o.Format)
}

// Markdown returns a decision's report, in at most MaxMarkdown bytes.
func Markdown(d *events.Decision) string { return boundedMarkdown(Build(d)) }

// Plain makes any text safe for one line of a terminal.
func Plain(text string) string { return doc.Plain(text) }

// WriteDocument writes any document as text or Markdown.
func WriteDocument(w io.Writer, document doc.Document, o Options) error {
	if o.Format == FormatMarkdown {
		if o.Link != nil {
			document = document.Linked(o.Link)
		}
		_, err := io.WriteString(w, boundedMarkdown(document))
		return err
	}
	if !o.Full {
		document = document.Collapsed(doc.Text("Add --full to see these.").In(doc.Muted))
	}
	_, err := io.WriteString(w, document.Terminal(o.width(), o.Color))
	return err
}

// boundedMarkdown cuts no more than is needed to fit MaxMarkdown. Lists are ranked, so it drops their ends.
func boundedMarkdown(document doc.Document) string {
	text := document.Markdown()
	if len(text) > MaxMarkdown {
		// What is folded away matters least, so it must not crowd out the rest.
		document = document.ShortenClosed(doc.Cut{Characters: 400, Entries: 15})
	}
	for cut := (doc.Cut{Characters: 1600, Entries: 160}); len(text) > MaxMarkdown && cut.Characters > 0; {
		short := document.Shorten(cut)
		short.Blocks = append(short.Blocks, doc.Notice(doc.Text("Shortened to fit a comment.").Bold(),
			doc.Words("Long texts and the ends of lists are cut; `--format text` and `--format json` give the whole.").After(" ")))
		text = short.Markdown()
		cut = doc.Cut{Characters: cut.Characters * 3 / 4, Entries: max(cut.Entries*2/3, 1)}
	}
	return text
}

// WriteJSON writes a value and a newline, as events are written: [] for a nil list, and keys in order.
func WriteJSON(w io.Writer, value any, options ...jsonv2.Options) error {
	options = append(options, jsonv2.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	data, err := jsonv2.Marshal(value, options...)
	if err != nil {
		return err
	}
	_, err = w.Write(append(doc.EscapeControls(data), '\n'))
	return err
}
