package scan

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/ingest/reply"
	"github.com/gavel/gavel/internal/lib/lists"
)

// ErrNotCheckstyle says that a document's root is not <checkstyle>.
var ErrNotCheckstyle = errors.New("the only XML that gavel reads is a checkstyle report")

// AddCheckstyle reads checkstyle XML that has been decoded to UTF-8. Reports that follow one another make one run.
func (r *Reader) AddCheckstyle(in io.Reader) error {
	decoder := xml.NewDecoder(in)
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	var run *Run
	var file string
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) && run == nil {
			return errors.New("the XML has no elements; the file may have been cut short")
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return fmt.Errorf("%w; the file may have been cut short", err)
		}
		if text, ok := token.(xml.CharData); ok && reply.HasRejectionLine(string(text)) {
			return reply.ErrMixedRejection
		}
		element, ok := token.(xml.StartElement)
		switch name := element.Name.Local; {
		case !ok:
		case run == nil && name != "checkstyle":
			return ErrNotCheckstyle
		case run == nil:
			run = r.start("")
		case name == "file":
			file = lists.Find(element.Attr, func(attr xml.Attr) bool { return attr.Name.Local == "name" }).Value
		case name != "checkstyle":
			err = addCheckstyleEntry(run, file, decoder, element)
		}
		if err != nil {
			line, _ := decoder.InputPos()
			return fmt.Errorf("line %d: %w", line, err)
		}
	}
}

// addCheckstyleEntry reads an <error>, which is a finding, or an <exception>, which is a file that was not checked.
func addCheckstyleEntry(run *Run, file string, decoder *xml.Decoder, element xml.StartElement) error {
	var entry struct {
		Line     string `xml:"line,attr"`
		Severity string `xml:"severity,attr"`
		Message  string `xml:"message,attr"`
		Source   string `xml:"source,attr"`
		Text     string `xml:",chardata"`
	}
	if err := decoder.DecodeElement(&entry, &element); err != nil {
		return err
	}
	switch name := element.Name.Local; {
	case name == "exception":
		run.failf("%s: %s", file, entry.Text)
		return nil
	case name != "error":
		return fmt.Errorf("checkstyle has no element <%.40s>; have the tool write each finding as an <error>", name)
	case events.Fold(entry.Severity) == "ignore":
		return nil
	}
	line, _ := strconv.ParseUint(strings.TrimSpace(entry.Line), 10, 31) // some tools write "undefined" for no line
	// Checkstyle's own default severity is error.
	return run.add(note{Finding: events.Finding{Rule: entry.Source, Severity: events.High, Path: file, Line: int(line)}, message: entry.Message, level: entry.Severity})
}
