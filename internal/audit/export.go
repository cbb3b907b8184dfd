package audit

import (
	"bufio"
	"cmp"
	"context"
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events/wording"
	"github.com/gavel/gavel/internal/broker/logreader"
	"github.com/gavel/gavel/internal/lib/lists"
	"github.com/gavel/gavel/internal/lib/signing"
)

// ErrNothing means that no event matches a selection.
var ErrNothing = errors.New("no review matches")

// Exported counts what a bundle holds.
type Exported struct {
	Entries, Decisions, Notices int
	Seal                        Seal
}

// String sums it up for a person.
func (e Exported) String() string {
	return fmt.Sprintf("exported %s, %s and %s; the seal's SHA-256 is %s", wording.Count(e.Entries, "log record"), wording.Count(e.Decisions, "decision"), wording.Count(e.Notices, "notice"), e.Seal.SHA256)
}

// exporter writes lines and keeps the seal up to date.
type exporter struct {
	Exported
	out  *bufio.Writer
	hash hash.Hash
	// waiting are the lines before the first event. With no event, nothing is written.
	waiting [][]byte
	started bool
}

// Export writes what was selected of a service as a bundle, and signs it if there is a key.
// After an error, what was written has no seal.
func Export(ctx context.Context, w io.Writer, source Source, engine *aggregate.Engine, key ed25519.PrivateKey) (_ Exported, err error) {
	if live, ok := source.(*Live); ok && !live.about.whole() {
		part := &subset{Live: live, pass: pass{source: live, engine: engine}}
		defer func() { err = errors.Join(err, part.pass.close()) }()
		if err := part.choose(ctx); err != nil {
			return Exported{}, err
		}
		source = part
	}
	e := &exporter{out: bufio.NewWriterSize(w, 256<<10), hash: sha256.New()}
	if err := e.writeMessages(ctx, source); err != nil {
		return e.Exported, err
	}
	if !e.started {
		return e.Exported, ErrNothing
	}
	e.Seal.SHA256 = hex.EncodeToString(e.hash.Sum(nil))
	if key != nil {
		e.Seal.Signature = signing.Sign(key, signing.Bundle(e.Seal.Lines, e.Seal.SHA256))
	}
	last, err := json.Marshal(sealed{sealLine, e.Seal})
	if err != nil {
		return e.Exported, err
	}
	_, _ = e.out.Write(append(last, '\n')) // Flush has the error
	return e.Exported, e.out.Flush()
}

// writeMessages writes all but the seal. It stops before a bundle's first damaged line, so that damage never gets a new checksum.
func (e *exporter) writeMessages(ctx context.Context, source Source) (err error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	defer func() { err = cmp.Or(context.Cause(ctx), err) }()
	damaged := func(p Problem) { stop(errors.New(p.Message)) }
	removals, err := source.removals(damaged)
	if err != nil || ctx.Err() != nil {
		return err
	}
	first, err := json.Marshal(title{Format: bundleFormat, ExportedAt: time.Now().UTC().Truncate(time.Second), head: source.head()})
	if err != nil {
		return err
	}
	e.waiting = [][]byte{first}
	// A deletion that nothing explains must reach an auditor, even if no event is left.
	e.started = source.head().Deleted > aggregate.CountRemoved(removals).Total()
	if err := e.write(lists.Map(removals, func(r aggregate.Entry) encoded { return encode(removalLine, logreader.Entry(r)) })); err != nil {
		return err
	}
	if err := inParallel(ctx, source.log, damaged, func(entry logreader.Entry) encoded { return encode(logLine, entry) }, e.write); err != nil {
		return err
	}
	return inParallel(ctx, source.outputs, damaged, func(entry logreader.Entry) encoded { return encode(outputLine, entry) }, e.write)
}

// encoded is a message as a line of the bundle.
type encoded struct {
	kind, subject string
	line          []byte
	err           error
}

func encode(kind string, entry logreader.Entry) encoded {
	line, err := newRecord(kind, entry).line()
	return encoded{kind, entry.Subject, line, err}
}

func (e *exporter) write(messages []encoded) error {
	for _, next := range messages {
		switch {
		case next.err != nil:
			return next.err
		case next.kind != outputLine:
			e.Entries++
		case addressOf(next.subject).kind == decisionKind:
			e.Decisions++
		default:
			e.Notices++
		}
		e.waiting = append(e.waiting, next.line)
		e.started = e.started || !isRulebook(next.subject)
	}
	return e.flush()
}

func (e *exporter) flush() error {
	if !e.started {
		return nil
	}
	for _, line := range e.waiting {
		line = append(line, '\n')
		e.hash.Write(line)
		e.Seal.Lines++
		if _, err := e.out.Write(line); err != nil {
			return err
		}
	}
	e.waiting = e.waiting[:0]
	return nil
}
