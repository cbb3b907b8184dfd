package aggregate

import (
	"encoding/json"
	"time"

	"github.com/gavel/gavel/events"
)

// rulebookFormat is the latest. A rulebook that names its rules has format 2, which stops a worker that knows only rules 1.
const rulebookFormat = 2

// Rulebook is a log entry that puts settings in force from that point in the log onwards. Write it with encoding/json,
// which adds the checksum that a record of format 2 needs. It is for drivers, not for users.
type Rulebook struct {
	Format int `json:"format"`
	// Rules is the version of the core's rules that new reviews get. Zero stands for 1.
	Rules int `json:"rules,omitzero"`
	// Versions gives the version of each policy that new reviews get.
	Versions  map[string]int      `json:"versions"`
	Pipelines map[string]Pipeline `json:"pipelines,omitempty"`
	// Edits has the latest change that an administrator made to each pipeline. No decision depends on it.
	Edits map[string]Edit `json:"edits,omitempty"`
}

// Edit records who changed a pipeline's settings while the service ran. It is for drivers, not for users.
type Edit struct {
	// Version counts the pipeline's edits. It goes on counting after a deletion, so no number is used twice.
	Version int       `json:"version"`
	By      string    `json:"by"`
	At      time.Time `json:"at"`
	// InForce is false once the settings are deleted, or replaced by a configuration file's.
	InForce bool `json:"in_force"`
}

// MarshalJSON writes the record as the log holds it.
//
// A worker that has only rules 1 would ignore a pipeline's rule and limits. So a rulebook with either is written with
// at least rules 2, which makes such a worker stop.
func (b Rulebook) MarshalJSON() ([]byte, error) {
	for _, p := range b.Pipelines {
		if p.Settings.Rule != "" || p.Limits != (Limits{}) {
			b.Format = max(b.Format, 2)
			b.Rules = max(b.Rules, 2)
		}
	}
	type plain Rulebook
	if b.Format < 2 {
		return json.Marshal(plain(b))
	}
	return sealRecord(plain(b))
}

// RulesVersion returns the version of the core's rules that the rulebook puts in force.
func (b Rulebook) RulesVersion() int { return max(b.Rules, 1) }

// Within returns the rulebook with its rules and policy versions lowered to those of other, wherever other's are
// earlier. It leaves out a policy that other lacks, and keeps the pipelines and their edits.
func (b Rulebook) Within(other Rulebook) Rulebook {
	shared := Rulebook{Format: 1, Versions: map[string]int{}, Pipelines: b.Pipelines, Edits: b.Edits}
	if rules := min(b.Rules, other.Rules); rules > 1 {
		shared.Format = rulebookFormat
		shared.Rules = rules
	}
	for name, version := range b.Versions {
		if theirs, ok := other.Versions[name]; ok {
			shared.Versions[name] = min(version, theirs)
		}
	}
	return shared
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
	Locked bool   `json:"locked,omitzero"`
	Limits Limits `json:"limits,omitzero"`
	// Retention is how long finished reviews are kept. Zero leaves that to the workers' own setting. The core does not read it.
	Retention events.Duration `json:"retention,omitzero"`
}
