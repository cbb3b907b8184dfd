package events

import (
	"strings"
	"time"
)

// authority is the first subject token in the sender of an override or a dismissal. The rest is the person's name, so
// that a NATS permission can limit a credential to one name.
const authority = "authority"

// AuthoritySender returns the sender under which a person overrides and dismisses.
func AuthoritySender(name string) string { return authority + "." + strings.TrimSpace(name) }

// AuthorityName returns the person whom a sender names, or "" if it is not an authority's.
func AuthorityName(sender string) string {
	if name, ok := strings.CutPrefix(sender, authority+"."); ok {
		return strings.TrimSpace(name)
	}
	return ""
}

// Override is the data of gavel.override.v1: a person overrules a decided review's gate.
type Override struct {
	// Gate is GatePass or GateFail.
	Gate Gate `json:"gate"`
	// By defaults to the name in the sender.
	By     string `json:"by,omitempty"`
	Reason string `json:"reason"`
}

// EventType implements Data.
func (*Override) EventType() string { return TypeOverride }

// UnmarshalJSON reads the data tolerantly.
func (o *Override) UnmarshalJSON(data []byte) error { return unmarshalAnew(data, o) }

func (o *Override) read(r *reader) {
	r.object(func(name string) {
		switch name {
		case "gate":
			o.Gate = Gate(r.word())
		case "by":
			o.By = r.name()
		case "reason":
			o.Reason = r.text()
		}
	})
}

func (o *Override) check() error {
	if o.Gate != GatePass && o.Gate != GateFail {
		return Invalid.Errorf("gate is %q; an override sets it to pass or fail", o.Gate)
	}
	return checkReason(o.Reason)
}

// Dismissal is the data of gavel.dismissal.v1: a person says that a finding is not a problem.
type Dismissal struct {
	// Finding is as a decision has it. Later attempts are matched by its words, so its title is required.
	Finding Point `json:"finding"`
	// By defaults to the name in the sender.
	By     string `json:"by,omitempty"`
	Reason string `json:"reason"`
	// Undo takes back the dismissal of the finding with the same id or title.
	Undo bool `json:"undo,omitzero"`
}

// EventType implements Data.
func (*Dismissal) EventType() string { return TypeDismissal }

// UnmarshalJSON reads the data tolerantly. The finding may be a plain string.
func (d *Dismissal) UnmarshalJSON(data []byte) error { return unmarshalAnew(data, d) }

func (d *Dismissal) read(r *reader) {
	r.object(func(name string) {
		switch name {
		case "finding":
			d.Finding = readPrevious(r)
		case "by":
			d.By = r.name()
		case "reason":
			d.Reason = r.text()
		case "undo":
			d.Undo = r.flag()
		}
	})
}

func (d *Dismissal) check() error {
	if strings.TrimSpace(d.Finding.Title) == "" {
		return Invalid.Errorf("finding is missing; give it as the decision has it, or give its title")
	}
	return checkReason(d.Reason)
}

func checkReason(reason string) error {
	if strings.TrimSpace(reason) == "" {
		return Invalid.Errorf("reason is missing; say why, for whoever audits this")
	}
	return nil
}

// name reads an id or a name that may be absent.
func (r *reader) name() string {
	name := r.text()
	if len(name) > MaxNameBytes {
		r.fail(CheckName(r.field(), name))
	}
	return name
}

// Amendment has the fields shared by all later records about a review, such as overrides. No such record changes the decision.
type Amendment struct {
	Pipeline string `json:"pipeline"`
	Review   string `json:"review"`
	Title    string `json:"title"`
	// Sequence and At are those of the event in the log that made it.
	Sequence uint64    `json:"sequence"`
	At       time.Time `json:"at"`
}

// Overridden is the data of gavel.review.overridden.v1. A review's latest one gives its gate.
type Overridden struct {
	Amendment
	Gate   Gate   `json:"gate"`
	By     string `json:"by"`
	Reason string `json:"reason"`
	// Decision is the id of the decision's event. The next three fields are copied from that decision.
	Decision       string `json:"decision"`
	Outcome        string `json:"outcome"`
	DecidedGate    Gate   `json:"decided_gate"`
	EvidenceDigest string `json:"evidence_digest"`
	Truncated      bool   `json:"truncated"`
}

// EventType implements Data.
func (*Overridden) EventType() string { return TypeOverridden }

// Dismissed is the data of gavel.finding.dismissed.v1, and an entry of Decision.Dismissed. In a decision, Finding is in
// the words of that review's judges, and the other fields describe the original dismissal.
type Dismissed struct {
	Amendment
	Finding   Point  `json:"finding"`
	By        string `json:"by"`
	Reason    string `json:"reason"`
	Undo      bool   `json:"undo"`
	Truncated bool   `json:"truncated"`
}

// EventType implements Data.
func (*Dismissed) EventType() string { return TypeDismissed }

// Superseded is the data of gavel.review.superseded.v1: a later attempt has taken this review's place.
// It is also the error with which a wait for the earlier one ends.
type Superseded struct {
	Amendment
	// By is the id of the later attempt.
	By string `json:"by"`
}

// EventType implements Data.
func (*Superseded) EventType() string { return TypeSuperseded }

func (s *Superseded) Error() string { return "the review " + s.Review + " is superseded by " + s.By }
