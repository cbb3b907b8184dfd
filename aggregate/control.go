package aggregate

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/gavel/gavel/events"
)

// The last token of the log subjects that only workers publish to. They are for drivers, not for users.
const (
	RulebookToken = "settings"
	TickToken     = "tick"
)

// Tick is the log's record that time has passed for a review. Reading one that
// was stored after a deadline proves that no earlier verdict is unread. It is for drivers, not for users.
type Tick struct {
	Key
	// Sent names a request that has been stored, and starts its timeout.
	Sent string `json:"sent,omitempty"`
	// Batch names the batch that the tick is for, in place of a review.
	Batch string `json:"batch,omitempty"`
}

// readControl reads a worker's own record. On a server without accounts, anyone can publish on these
// subjects by mistake. Such a stray message is read as a tick for no review, which does nothing.
//
// From format 2 on, a record ends with its checksum. This distinguishes a newer gavel's record, at which this program
// must stop, from a stray message that happens to have a member named format.
func (in *Input) readControl(token string, body []byte) error {
	var head struct {
		Format int `json:"format"`
		Tick
	}
	err := json.Unmarshal(body, &head)
	switch {
	case head.Format > rulebookFormat && hasChecksum(body):
		return fmt.Errorf("a %q record of format %d: %w", token, head.Format, ErrUnsupported)
	case token == RulebookToken && head.Format > 1 && hasChecksum(body):
		return in.readRulebook(body)
	case token == RulebookToken && head.Format == 1:
		in.readRulebookV1(body)
	case token == TickToken && head.Format <= 1 && err == nil && events.CheckPipeline(head.Pipeline) == nil:
		in.tick = &head.Tick
		in.Key = head.Key
		in.Batch = head.Batch
	default:
		in.tick = new(Tick)
	}
	return nil
}

func (in *Input) readRulebook(body []byte) error {
	in.rulebook = new(Rulebook)
	if err := json.Unmarshal(body, in.rulebook); err != nil {
		return fmt.Errorf("unreadable settings (%w): %w", err, ErrUnsupported)
	}
	if in.rulebook.core() == nil {
		return fmt.Errorf("rules version %d: %w", in.rulebook.Rules, ErrUnsupported)
	}
	return nil
}

// readRulebookV1 accepts every message that the first release accepted as settings, so that its logs replay the same.
// Ledger.Apply ignores every such record once later rules are in force.
func (in *Input) readRulebookV1(body []byte) {
	var book struct {
		Versions  map[string]int      `json:"versions"`
		Pipelines map[string]Pipeline `json:"pipelines"`
	}
	if json.Unmarshal(body, &book) != nil {
		in.tick = new(Tick)
		return
	}
	for name, p := range book.Pipelines {
		p.Settings.Rule = ""
		p.Limits = Limits{}
		book.Pipelines[name] = p
	}
	in.rulebook = &Rulebook{Format: 1, Versions: book.Versions, Pipelines: book.Pipelines}
}

// checksumMember starts a record's last member, which holds the SHA-256 of every byte before it. Every later format
// must keep this, or an older gavel would mistake its records for stray messages.
const checksumMember = `,"checksum":"`

// sealRecord writes a record as a JSON object that ends with its checksum.
func sealRecord(record any) ([]byte, error) {
	body, err := json.Marshal(record)
	if err != nil {
		return nil, err
	}
	return withChecksum(body[:len(body)-1]), nil
}

// openRecord reads what sealRecord wrote.
func openRecord(body []byte, record any) error {
	if !hasChecksum(body) {
		return errors.New("the record has no valid checksum")
	}
	return json.Unmarshal(body, record)
}

// withChecksum appends the checksum member and the closing brace to an unclosed JSON object.
func withChecksum(open []byte) []byte {
	return fmt.Appendf(nil, `%s%s%x"}`, open, checksumMember, sha256.Sum256(open))
}

func hasChecksum(body []byte) bool {
	end := bytes.LastIndex(body, []byte(checksumMember))
	return end >= 0 && bytes.Equal(body, withChecksum(body[:end]))
}
