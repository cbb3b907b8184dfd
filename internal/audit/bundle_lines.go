package audit

import (
	"context"
	"encoding/hex"

	"github.com/go-json-experiment/json"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/internal/broker/logreader"
)

// message is a line of a bundle between the title and the seal. Its kind is "" at the end of the bundle.
type message struct {
	kind string
	logreader.Entry
}

func (b *Bundle) removals(report func(Problem)) (records []aggregate.Entry, err error) {
	for {
		m, err := b.message(report)
		if err != nil {
			return nil, err
		}
		if m.kind != removalLine {
			b.unread = &m
			return records, nil
		}
		records = append(records, aggregate.Entry(m.Entry))
	}
}

func (b *Bundle) log(_ context.Context, report func(Problem)) entries {
	return func(yield func(logreader.Entry, error) bool) {
		for {
			m, err := b.message(report)
			switch {
			case err != nil:
				yield(m.Entry, err)
				return
			case m.kind == outputLine, m.kind == "":
				b.unread = &m
				return
			case m.kind == removalLine, m.Sequence <= b.index.last:
				report(b.misplaced(m.Entry))
				continue
			}
			err = b.index.add(m.Sequence, b.offset, b.lines.Bytes())
			if !yield(m.Entry, err) {
				return
			}
		}
	}
}

func (b *Bundle) outputs(_ context.Context, report func(Problem)) entries {
	return func(yield func(logreader.Entry, error) bool) {
		for {
			m, err := b.message(report)
			switch {
			case err != nil:
				yield(m.Entry, err)
				return
			case m.kind == logLine, m.kind == removalLine:
				report(b.misplaced(m.Entry))
			case m.kind == "" || !yield(m.Entry, nil):
				return
			}
		}
	}
}

func (b *Bundle) misplaced(entry logreader.Entry) Problem {
	return about(AddedEvent, aggregate.Read(aggregate.Entry(entry)), "%s was added or moved: line %d is out of the log's order.", b.number)
}

// message returns the next message, and reports the lines that are damaged.
func (b *Bundle) message(report func(Problem)) (message, error) {
	if m := b.unread; m != nil {
		b.unread = nil
		return *m, nil
	}
	for {
		line, err := b.line()
		if err != nil {
			return message{}, err
		}
		if line == nil {
			b.broken = true
			report(problemf(DamagedBundle, "The bundle ends at line %d without its seal: it was cut short.", b.number))
			return message{}, nil
		}
		r, written, intact, err := readRecord(line)
		if err == nil {
			b.cover(written)
			if !intact {
				report(b.edited(r))
			}
			return message{r.Kind, r.entry()}, nil
		}
		var last sealed
		if json.Unmarshal(line, &last, json.RejectUnknownMembers(true)) == nil && last.Kind == sealLine {
			return message{}, b.checkSeal(last.Seal, report)
		}
		b.cover(line)
		report(problemf(DamagedBundle, "Line %d cannot be read: %.200v.", b.number, err))
	}
}

func (b *Bundle) edited(r record) Problem {
	entry := r.entry()
	if r.Kind != outputLine {
		return about(AlteredEvent, aggregate.Read(aggregate.Entry(entry)), "%s was edited after the export, on line %d.", b.number)
	}
	to := addressOf(entry.Subject)
	kind := AlteredNotice
	if to.kind == decisionKind {
		kind = AlteredDecision
	}
	return problemf(kind, "%s was edited after the export, on line %d.", to.name(), b.number).in(to.Key)
}

func (b *Bundle) checkSeal(seal Seal, report func(Problem)) error {
	b.seal = &seal
	switch sum := hex.EncodeToString(b.hash.Sum(nil)); {
	case seal.Lines != b.count:
		b.broken = true
		report(problemf(BrokenSeal, "The bundle has %d lines before its seal, which says %d: lines were added or removed.", b.count, seal.Lines))
	case seal.SHA256 != sum:
		b.broken = true
		report(problemf(BrokenSeal, "The bundle's SHA-256 is %s, and its seal says %.64s: it was changed after the export.", sum, seal.SHA256))
	}
	line, err := b.line()
	if line != nil {
		b.broken = true
		report(problemf(DamagedBundle, "Line %d comes after the seal, and nothing from there on was read. Replay one bundle at a time.", b.number))
	}
	return err
}
