package importer

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"path/filepath"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/ingest/reply"
	"github.com/gavel/gavel/internal/ingest/scan"
)

// Options say where files come from, and what they may leave out. The zero value reads the disk.
type Options struct {
	// FS holds the files, in place of the disk.
	FS fs.FS
	// Stdin is what the path "-" reads.
	Stdin io.Reader
	// Judge names the judge of a verdict that does not name its own, in place of the file's name.
	Judge string
	// JudgeColumns, if set, says that each file is a table with a row for each item and a column for each of these judges.
	JudgeColumns []string
	// Warn, if set, is called for anything that was skipped or assumed.
	Warn func(message string)
	// Strict makes an error of anything in a folder that would not count: a file
	// that is skipped or not recognised, or whose verdict another file replaces.
	Strict bool
	// Root is the absolute path of the repository. A scanner's paths under it are made relative to it.
	Root string
	// Keep reports whether a scanner's finding is in scope. Only those in scope count towards the
	// limit of findings for a judge; the others are kept while there is room. Nil keeps them all.
	Keep func(events.Finding) bool
}

// Reviews yields the reviews in files and folders, in the order in which they are first met.
//
// Review files are read one review at a time. Event logs and vote tables are
// held until the end, since any line may belong to any review. All other files
// together make one review. An error names its place and does not end the
// sequence, but a review that it may belong to is left out.
func (o Options) Reviews(paths ...string) iter.Seq2[*Review, error] {
	return func(yield func(*Review, error) bool) {
		c := &collector{Options: o, yield: yield, byID: map[string]*Review{}, index: newTableIndex(), warned: map[string]bool{}, evaluated: map[string]bool{}}
		for _, name := range paths {
			c.readPath(filepath.ToSlash(name))
		}
		c.flush()
	}
}

// collector gathers what the files say into reviews.
type collector struct {
	Options
	yield   func(*Review, error) bool
	stopped bool
	// held has the reviews that a later file may still add to. Complete reviews that came after them wait here too, to keep the order.
	held   []*Review
	byID   map[string]*Review
	index  *tableIndex
	drafts []*draft
	// unread is set if a file could not be read. A draft may then be incomplete.
	unread bool
	// recognized counts the files that were in a known format.
	recognized int
	warned     map[string]bool
	// evaluated has the item ids seen so far in evaluation tools' results. runs is how many such results have been read.
	evaluated map[string]bool
	runs      int
	// scans holds the scanners' runs in the file that is being read.
	scans *scan.Reader
}

func (c *collector) emit(review *Review, err error) {
	if !c.stopped {
		c.stopped = !c.yield(review, err)
	}
}

func (c *collector) fail(err error) {
	c.unread = true
	c.emit(nil, err)
}

func (c *collector) warnf(place Place, format string, args ...any) {
	if c.Warn != nil {
		c.Warn(place.String() + ": " + fmt.Sprintf(format, args...))
	}
}

// warnOnce gives a warning once for each file, however many of the file's lines it applies to.
func (c *collector) warnOnce(place Place, message string) {
	c.warnOnceAbout(message, place, message)
}

// warnOnceAbout gives only a file's first warning on a topic.
func (c *collector) warnOnceAbout(topic string, place Place, message string) {
	if !c.warned[place.File+topic] {
		c.warnf(place, "%s", message)
	}
	c.warned[place.File+topic] = true
}

// complete takes a review that no later file can add to. It yields the review now, unless earlier reviews are still waiting.
func (c *collector) complete(review *Review) {
	if len(c.held) > 0 || len(c.index.tables) > 0 {
		c.held = append(c.held, review)
	} else {
		c.release(review)
	}
}

// release yields a review, with one vote for each judge.
func (c *collector) release(review *Review) {
	if err := c.keepLastVotes(review); err != nil {
		c.emit(nil, err)
		return
	}
	c.emit(review, nil)
}

// named returns the review with an id that an event or a line of verdicts gives. It starts the review if there is none.
func (c *collector) named(id string, place Place) *Review {
	review := c.byID[id]
	if review == nil {
		review = &Review{ID: id, Named: true, Place: place}
		c.byID[id] = review
		c.held = append(c.held, review)
	}
	return review
}

func (c *collector) flush() {
	for _, d := range c.drafts {
		d.broken = c.unread
		if d.broken {
			continue
		}
		if err := d.finish(c.Judge); err != nil {
			d.broken = true
			c.emit(nil, err)
		}
	}
	c.index.sort()
	next := 0
	for _, t := range c.index.tables {
		c.releaseHeld(c.held[next:t.heldBefore])
		next = t.heldBefore
		c.releaseTable(t)
	}
	c.byID = nil
	c.releaseHeld(c.held[next:])
}

func (c *collector) releaseHeld(held []*Review) {
	for i, review := range held {
		held[i] = nil // a large log's reviews are freed as they are decided
		if !review.broken && !review.joined {
			c.release(review)
		}
	}
}

// readFile reads one file. If it was found in a folder, and not named by the user, an unknown format is only a warning.
func (c *collector) readFile(name string, found bool) {
	if c.stopped {
		return
	}
	err := c.withFile(name, c.readInput)
	switch {
	case err == nil:
		c.recognized++
	case found && !c.Strict && errors.Is(err, errUnknown):
		c.warnf(placeOf(name), "passed over, as it is in no format that gavel reads")
	default:
		c.fail(err)
	}
}

func (c *collector) readContent(in *bufio.Reader, place Place) error {
	content, err := c.sniffAs(in, place, readContent)
	switch {
	case err != nil:
		return err
	case content.verdict != nil:
		return c.addMarkdown(content.verdict, place)
	case content.table != nil:
		return c.addTable(content.table, place)
	case content.evaluated != nil:
		c.addEvaluated(content.evaluated, place)
		return nil
	}
	return c.readObjects(content.objects, place)
}

func (c *collector) readObjects(all iter.Seq2[object, error], place Place) error {
	// Hold back an error in the first object. If no second object follows, return it, since the file may not be an input at all.
	var first error
	count := 0
	lines := false
	for o, err := range all {
		if errors.Is(err, errStray) && count == 1 && !lines && !c.scans.InList() && first == nil {
			continue // prose after a judge's JSON
		}
		count++
		if err == nil {
			k := kindOf(o.Node)
			lines = lines || k == reviewFile || k == cloudEvent
			err = c.add(k, o)
		}
		if count == 1 {
			first = err
			continue
		}
		for _, err := range []error{first, err} {
			if err != nil {
				c.fail(err)
			}
		}
		first = nil
		// A linter's list is one verdict, so one error refuses all of it.
		if c.stopped || err != nil && c.scans.InList() {
			break
		}
	}
	if count == 0 {
		return place.Errorf("%w", errEmpty)
	}
	return first
}

func (c *collector) add(k kind, o object) error {
	ignoresVerdict := k == proposal || k == reviewFile && !o.Has("review")
	if ignoresVerdict && events.StanceOf(o.Get("verdict").Text()) == events.StanceRejects {
		return o.place.Errorf("%w", reply.ErrMixedRejection)
	}
	switch k {
	case cloudEvent:
		return c.addEvent(o)
	case reviewFile:
		return c.addReviewFile(o)
	case proposal:
		return c.addProposal(o)
	case verdict, voteFile:
		return c.addVerdict(k, o)
	case manifest:
		return c.addManifest(o)
	case roster:
		return c.addRoster(o)
	case solutionPackage, validationReport, solutionScores:
		return c.addSolution(k, o)
	case scannerOutput:
		return addScan(c.scans, o)
	case earlierResult:
		c.warnOnce(o.place, "passed over, as it is an earlier result and not an input")
		return nil
	default:
		return unknownObject(o)
	}
}
