package events

import (
	"errors"
	"fmt"
)

// Code says why an event was refused.
type Code string

// The refusal codes.
const (
	Malformed    Code = "malformed"     // not a CloudEvent
	Invalid      Code = "invalid"       // a CloudEvent whose type or data is wrong
	WrongSubject Code = "wrong_subject" // the event disagrees with its sender
	UnknownJudge Code = "unknown_judge" // the review has no seat for the judge
	NotOpen      Code = "not_open"      // the review has not been opened
	AlreadyOpen  Code = "already_open"  // the review was opened before
	Late         Code = "late"          // the review or request no longer takes it
	TooLarge     Code = "too_large"     // past a limit
	OverLimit    Code = "over_limit"    // the pipeline has no room for another review yet
	Gone         Code = "erased"        // the review was erased
)

// Refusal is the data of gavel.refused.v1. It is also the error that this
// module returns for bad input, so errors.As recovers the code.
type Refusal struct {
	Code     Code   `json:"code"`
	Message  string `json:"message"`
	Pipeline string `json:"pipeline"`
	Review   string `json:"review"`
	Sender   string `json:"sender"`
	Source   string `json:"source"`
	ID       string `json:"id"`
	// Sequence is the refused event's place in the log.
	Sequence uint64 `json:"sequence"`
	// RetryAfter is set with OverLimit. It is the seconds to wait before sending the event again.
	RetryAfter int `json:"retry_after,omitzero"`
}

// EventType implements Data.
func (*Refusal) EventType() string { return TypeRefused }

func (r *Refusal) Error() string { return r.Message }

// Errorf returns a *Refusal with this code. The message should name the field and the remedy.
func (c Code) Errorf(format string, args ...any) error {
	return &Refusal{Code: c, Message: fmt.Sprintf(format, args...)}
}

// AsRefusal returns err as a new refusal. One that wraps no *Refusal counts as Invalid.
func AsRefusal(err error) *Refusal {
	refusal := Refusal{Code: Invalid}
	if wrapped, ok := errors.AsType[*Refusal](err); ok {
		refusal = *wrapped
	}
	refusal.Message = err.Error()
	return &refusal
}

// Effect is what a stored event did to its review.
type Effect string

// The effects. An accepted verdict is Replaced once its judge sends a later one.
const (
	Accepted  Effect = "accepted"
	Replaced  Effect = "replaced"
	Duplicate Effect = "duplicate"
	Refused   Effect = "refused"
	// Unneeded is a verdict from a judge whom a staged review never asked, and that came after the review stopped taking verdicts. It is not an error.
	Unneeded Effect = "unneeded"
)

// ReceiptHeader is the NATS header by which a sender asks for a Receipt. Its
// value is a token of the sender's choosing; see Namespace.Receipt.
const ReceiptHeader = "Gavel-Receipt"

// Receipt tells a sender what became of its event. It is plain JSON on core
// NATS and is not stored: a sender that hears nothing sends the event again.
type Receipt struct {
	Effect   Effect   `json:"effect"`
	Sequence uint64   `json:"sequence"`
	Refusal  *Refusal `json:"refusal,omitempty"`
	// HasRule says that the event has a rule, and that the worker read it. Version 1 of the core's rules reads none.
	HasRule bool `json:"has_rule,omitzero"`
}
