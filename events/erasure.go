package events

import "fmt"

// Erasure asks gavel to remove a review's content for good. It is plain JSON in a NATS request
// to Namespace.Erase, and not an event, so that no right to send events includes the right to erase.
type Erasure struct {
	Review string `json:"review"`
	// By is who asks. It travels in the subject, where a permission can bind it to a credential.
	By string `json:"-"`
	// Reason is kept for ever, so it should not repeat what is being erased.
	Reason string `json:"reason"`
	// AllAttempts gives consent to erase the review's other attempts too. That is needed because attempts contain parts of each other.
	AllAttempts bool `json:"all_attempts,omitzero"`
	// Expired accepts an id that the log does not have. Use it to erase the archived copies of a review that retention has removed.
	Expired bool `json:"expired,omitzero"`
}

// Check returns a refusal if the request lacks something, or is past a limit.
func (e Erasure) Check() error {
	const maxReason = 2000
	if err := CheckName("the review id", e.Review); err != nil {
		return err
	}
	if err := CheckName("by", Fold(e.By)); err != nil {
		return err
	}
	if len(e.Reason) > maxReason {
		return TooLarge.Errorf("reason is %d bytes; the limit is %d", len(e.Reason), maxReason)
	}
	return checkReason(e.Reason)
}

// ErasureReply answers an Erasure. It has either the erased attempts, a refusal, or a failure that is worth a retry.
type ErasureReply struct {
	Erased  []*Erased `json:"erased,omitempty"`
	Refusal *Refusal  `json:"refusal,omitempty"`
	Failure string    `json:"failure,omitempty"`
}

// Erased is the data of gavel.review.erased.v1: all that is left of an erased review. Its title is the review's id. It
// is also the error that a wait for that review, or a lookup of it, returns.
type Erased struct {
	Amendment
	By     string `json:"by"`
	Reason string `json:"reason"`
	// With is the attempt that the request named, if that was another one.
	With string `json:"with,omitempty"`
}

// EventType implements Data.
func (*Erased) EventType() string { return TypeErased }

func (e *Erased) Error() string {
	return fmt.Sprintf("the review %q was erased by %s at %s: %s", e.Review, e.By, e.At.Format("2006-01-02 15:04:05 MST"), e.Reason)
}

// Erase is where a person asks for an erasure in a pipeline. The name is one token, so that a permission can name it exactly.
func (n Namespace) Erase(pipeline, by string) string {
	return n.subject("erase", Escape(pipeline), Escape(by))
}
