package importer

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/ingest/scan"
	"github.com/gavel/gavel/internal/lib/lists"
)

// ErrNoScan says that a command's output is not a scanner's.
var ErrNoScan = errors.New("this is not a scanner's output")

func (o Options) scanReader() *scan.Reader { return &scan.Reader{Root: o.Root, Keep: o.Keep} }

// readInput reads a file in any format. Scans get their seats after the whole file is read, because a linter's list is one verdict.
func (c *collector) readInput(in *bufio.Reader, place Place) error {
	c.scans = c.scanReader()
	sarif := hasSARIFName(place.File)
	err := ErrNoScan
	if !sarif {
		err = readXMLOrEmptyList(c.scans, in, place)
	}
	if errors.Is(err, ErrNoScan) {
		err = c.readContent(in, place)
	}
	// A scanner that fails often writes its error where its log should be.
	if sarif && len(c.scans.Runs()) == 0 && (err == nil || errors.Is(err, errUnknown)) {
		return place.Errorf("there is no SARIF log in it, so the scan did not finish; check the step that writes it")
	}
	if err != nil {
		return err
	}
	return c.seatScans(place)
}

func hasSARIFName(name string) bool {
	return strings.HasSuffix(strings.TrimSuffix(strings.ToLower(name), ".json"), ".sarif")
}

var (
	xmlStart  = regexp.MustCompile(`^\s*<(\?xml|checkstyle)\b`)
	emptyList = regexp.MustCompile(`^\s*\[\s*\]\s*$`)
)

// readXMLOrEmptyList reads the two kinds of scanner output that have no JSON object: checkstyle
// XML, and "[]". For anything else it returns ErrNoScan and consumes nothing.
func readXMLOrEmptyList(scans *scan.Reader, in *bufio.Reader, place Place) error {
	const enough = 256
	head, err := in.Peek(enough)
	switch {
	case errors.Is(err, io.EOF) && emptyList.Match(head):
		scans.AddEmptyList()
		return nil
	case !xmlStart.Match(head):
		return ErrNoScan
	}
	switch err := scans.AddCheckstyle(in); {
	case errors.Is(err, scan.ErrNotCheckstyle):
		return place.Errorf("%w document: %w", errUnknown, err)
	case err != nil:
		return place.failed(err)
	}
	return nil
}

func addScan(scans *scan.Reader, o object) error {
	if err := scans.Add(o.Node); err != nil {
		return o.place.Errorf("%w", err)
	}
	return nil
}

// seatScans makes each run in the file one judge's verdict.
func (c *collector) seatScans(place Place) error {
	for _, run := range c.scans.Runs() {
		d, err := c.draft(policySynthesis, place)
		if err != nil {
			return err
		}
		if lists.Count(d.Messages, func(m Message) bool { return m.scan }) == events.MaxSeats {
			return place.Errorf("with this file there are more than %d runs, which is the limit of seats; give fewer at a time", events.MaxSeats)
		}
		judge := cmp.Or(c.Judge, run.Name(place.stem()))
		v, warnings := run.Verdict(judge)
		for _, warning := range warnings {
			c.warnf(place, "%s", warning)
		}
		d.Messages = append(d.Messages, Message{Place: place, Sender: judge, Data: v, scan: true})
	}
	return nil
}

// NameScansApart renames a scan to "NAME (2)" and so on, if its name is reserved or belongs to another judge or an
// earlier scan. A scan covers its own files and rules, so it must not replace any verdict.
// It returns the scans' names.
func (r *Review) NameScansApart(reserved []string) (names []string) {
	taken := slices.Clone(reserved)
	for _, m := range r.Messages {
		if !m.scan {
			taken = append(taken, m.Sender)
		}
	}
	for i := range r.Messages {
		m := &r.Messages[i]
		v, isVerdict := m.Data.(*events.Verdict)
		if !m.scan || !isVerdict {
			continue
		}
		for n := 2; Seated(v.Judge, taken); n++ {
			v.Judge = fmt.Sprintf("%s (%d)", m.Sender, n)
		}
		m.Sender = v.Judge
		taken = append(taken, v.Judge)
		names = append(names, v.Judge)
	}
	return names
}

// Output is what a command printed, and how it ended.
type Output struct {
	Stdout []byte
	// Status is the exit status. If it is not 0, Err describes how the command ended.
	Status int
	Err    error
}

// ParseScan reads the output of a command that may be a scanner, as one verdict in the words of a policy.
// It returns ErrNoScan if the output is anything else.
func (o Options) ParseScan(output Output, judge, policy string) (*events.Verdict, error) {
	scans := o.scanReader()
	in := decode(bytes.NewReader(output.Stdout))
	place := Place{File: "the output"}
	err := readXMLOrEmptyList(scans, in, place)
	if errors.Is(err, ErrNoScan) {
		err = readOnlyScans(scans, in, place)
	}
	if err != nil {
		return nil, err
	}
	run, err := scans.Combined()
	if err != nil {
		return nil, place.Errorf("%w", err)
	}
	if output.Status != 0 {
		run.Exited(output.Status, output.Err)
	}
	v, _ := run.Verdict(judge) // the verdict's reasoning repeats what matters in the warnings
	v.Verdict = scanWord(v.Verdict, policy)
	return v, nil
}

// readOnlyScans returns ErrNoScan unless the text's first JSON object is a scanner's. Then all the others must be too.
func readOnlyScans(scans *scan.Reader, in *bufio.Reader, place Place) error {
	c, err := sniff(in, place)
	if err != nil || c.objects == nil || c.fromAgent || c.reply != nil && c.reply.HasVerdictLabel() {
		return ErrNoScan
	}
	for o, err := range c.objects {
		switch {
		case len(scans.Runs()) == 0 && (err != nil || !scan.Recognize(o.Node)):
			return ErrNoScan
		case errors.Is(err, errStray) && !scans.InList():
			continue // golangci-lint prints its statistics after its report
		case err == nil:
			err = addScan(scans, o)
		}
		if err != nil {
			return err
		}
	}
	if len(scans.Runs()) == 0 {
		return ErrNoScan
	}
	return nil
}
