// Package scan reads the output of scanners and linters, and gives each run a verdict.
//
// A run that did not finish never approves. A clean result is accepted only
// when the output says that the tool ran and found nothing.
package scan

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/jsondoc"
	"github.com/gavel/gavel/internal/lib/lists"
)

// Reader gathers the runs in one file, or in the output of one command. The zero value is ready to use.
type Reader struct {
	// Root is the absolute path of the repository. Paths under it are made relative to it.
	Root string
	// Keep reports whether a finding is in scope. When a run has more findings than
	// a verdict may, those out of scope are left out first. Nil keeps every finding.
	Keep func(events.Finding) bool

	runs []*Run
	// lists holds the run of each format whose output is a list of objects.
	lists map[*format]*Run
}

// format is one tool's JSON.
type format struct {
	// tool is the only tool that writes the format. It is empty if several do.
	tool string
	// list is set if each JSON object is one entry of a run's output, and not the whole output.
	list    bool
	matches func(*jsondoc.Node) bool
	read    func(*Run, *jsondoc.Node) error
}

var formats = []*format{
	{tool: "golangci-lint", matches: isGolangci, read: readGolangci},
	{tool: "bandit", matches: isBandit, read: readBandit},
	{matches: isRDJSON, read: readRDJSON},
	{tool: "eslint", list: true, matches: isESLint, read: readESLint},
	{tool: "ruff", list: true, matches: isRuff, read: readRuff},
	{list: true, matches: isDiagnostic, read: readDiagnosticLine},
}

func formatOf(object *jsondoc.Node) *format {
	// A judge may attach a tool's output to its own verdict, and the verdict is what counts.
	if object.Has("verdict", "verdicts") {
		return nil
	}
	return lists.Find(formats, func(f *format) bool { return f.matches(object) })
}

// Recognize reports whether a JSON object is a scanner's output, or one entry of it.
func Recognize(object *jsondoc.Node) bool { return isSARIF(object) || formatOf(object) != nil }

// Add reads the next JSON object of the output.
func (r *Reader) Add(object *jsondoc.Node) error {
	if isSARIF(object) {
		return r.addSARIF(object)
	}
	f := formatOf(object)
	if f == nil {
		return errors.New("this object is not a scanner's output")
	}
	run := r.lists[f]
	if run == nil {
		if len(r.runs) == events.MaxSeats {
			return errTooManyRuns
		}
		run = r.start(f.tool)
	}
	if f.list && r.lists == nil {
		r.lists = map[*format]*Run{}
	}
	if f.list {
		r.lists[f] = run
	}
	return f.read(run, object)
}

var errTooManyRuns = fmt.Errorf("there are more than %d runs, which is the limit of seats; give fewer at a time", events.MaxSeats)

// AddEmptyList records the output "[]", which is what ruff and ESLint print when they have nothing to report.
func (r *Reader) AddEmptyList() { r.start("") }

// Runs returns the runs that have been read, in order.
func (r *Reader) Runs() []*Run { return r.runs }

// InList reports whether the output has a format in which every line or element is an entry.
// Text between the entries of such a format may be a damaged entry, so it must not be ignored.
func (r *Reader) InList() bool { return len(r.lists) > 0 }

func (r *Reader) start(tool string) *Run {
	run := &Run{tool: tool, root: r.Root, keep: r.Keep}
	r.runs = append(r.runs, run)
	return run
}

// Combined returns all the runs as one, for a command that fills a single seat. There must be at least one run.
func (r *Reader) Combined() (*Run, error) {
	all := r.runs[0]
	for _, run := range r.runs[1:] {
		all.tool = cmp.Or(all.tool, run.tool)
		all.failures = append(all.failures, run.failures...)
		all.saysFinished = all.saysFinished && run.saysFinished
		for rank, count := range run.dropped {
			all.dropped[rank] += count
		}
		for _, result := range run.results {
			if err := all.store(result); err != nil {
				return nil, err
			}
		}
	}
	r.runs = r.runs[:1]
	return all, nil
}

// each reads the objects in one of a report's lists. Null is an empty list, as programs written in Go print it.
func each(report *jsondoc.Node, member string, read func(*jsondoc.Node) error) error {
	list := report.Get(member)
	if list != nil && !list.IsArray() {
		return fmt.Errorf("%s must be a list; check the step that writes it", member)
	}
	for i, element := range list.Elements() {
		if err := read(element); err != nil {
			return fmt.Errorf("%s[%d]: %w", member, i, err)
		}
	}
	return nil
}

// only returns the element of a list of one, and otherwise nil.
func only(list *jsondoc.Node) *jsondoc.Node {
	if elements := list.Elements(); len(elements) == 1 {
		return elements[0]
	}
	return nil
}
