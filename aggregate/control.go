package aggregate

import (
	"encoding/json"
	"fmt"

	"github.com/gavel/gavel/events"
)

// The last token of the log subjects that only workers publish to.
const (
	RulebookToken = "settings"
	TickToken     = "tick"
)

// rulebookFormat is the latest. A rulebook that names its rules has format 2, which stops a worker that knows only rules 1.
const rulebookFormat = 2

// Rulebook is the log's record of the settings in force from its place onwards.
type Rulebook struct {
	Format int `json:"format"`
	// Rules is the version of the core's rules that new reviews get. Zero stands for 1.
	Rules int `json:"rules,omitzero"`
	// Versions gives the version of each policy that new reviews get.
	Versions  map[string]int      `json:"versions"`
	Pipelines map[string]Pipeline `json:"pipelines,omitempty"`
}

// core returns the rules that the rulebook puts in force, or nil if this program lacks them.
func (b *Rulebook) core() *ruleset { return rulesOf(b.Rules) }

// OpenMode says whether a verdict can open a review.
type OpenMode string

// The open modes. The default is OpenImplicit.
const (
	OpenImplicit OpenMode = "implicit"
	OpenExplicit OpenMode = "explicit"
)

// Pipeline is one pipeline's configuration.
type Pipeline struct {
	Settings events.Settings `json:"settings"`
	Open     OpenMode        `json:"open,omitempty"`
	// Locked refuses an opened event that changes a setting.
	Locked bool `json:"locked,omitzero"`
}

// Tick is the log's record that time has passed for a review. Reading one that
// was stored after a deadline proves that no earlier verdict is unread.
type Tick struct {
	Key
	// Sent names a request that has been stored, and starts its timeout.
	Sent string `json:"sent,omitempty"`
	// Batch names the batch that the tick is for, in place of a review.
	Batch string `json:"batch,omitempty"`
}

// readControl reads a worker's own record. On a server without accounts anyone can
// publish there by mistake, so what no gavel wrote is a tick for no review, which does nothing.
func (in *Input) readControl(token string, body []byte) error {
	var head struct {
		Format int `json:"format"`
		Tick
	}
	switch err := json.Unmarshal(body, &head); {
	case head.Format > rulebookFormat || head.Format > 0 && token != TickToken && token != RulebookToken:
		return fmt.Errorf("a %q record of format %d: %w", token, head.Format, ErrUnsupported)
	case head.Format > 0 && token == RulebookToken:
		in.rulebook = new(Rulebook)
		if err := json.Unmarshal(body, in.rulebook); err != nil {
			return fmt.Errorf("unreadable settings: %w", err)
		}
		if in.rulebook.core() == nil {
			return fmt.Errorf("rules version %d: %w", in.rulebook.Rules, ErrUnsupported)
		}
	case err == nil && token == TickToken:
		in.tick, in.Key, in.Batch = &head.Tick, head.Key, head.Batch
	default:
		in.tick = new(Tick)
	}
	return nil
}
