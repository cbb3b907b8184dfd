package audit

import (
	"fmt"

	"github.com/go-json-experiment/json"

	"github.com/gavel/gavel/events"
)

// noticeFigures are the parts of a notice, of any type, that a replay must reproduce. The members left out are prose,
// or were added after the first release and so may differ in a stored notice. Members have the type any so that they
// are compared whatever their JSON type, which also tells a removed member from a zero one.
type noticeFigures struct {
	EventID      string `json:"id"`
	EventType    string `json:"type"`
	EventSubject string `json:"subject"`

	Pipeline any `json:"pipeline"`
	Review   any `json:"review"`
	Title    any `json:"title"`
	Gate     any `json:"gate"`

	// Amendments have these.
	Sequence       any           `json:"sequence"`
	At             any           `json:"at"`
	By             any           `json:"by"`
	Reason         any           `json:"reason"`
	Decision       any           `json:"decision"`
	Outcome        any           `json:"outcome"`
	DecidedGate    any           `json:"decided_gate"`
	EvidenceDigest any           `json:"evidence_digest"`
	Finding        *pointFigures `json:"finding"`
	Undo           any           `json:"undo"`

	// Closed reviews have these.
	Items []struct {
		ID     any `json:"id"`
		Status any `json:"status"`
		By     any `json:"by"`
	} `json:"items"`
	Summary *struct {
		ByStatus  any `json:"by_status"`
		ByDecider any `json:"by_decider"`
	} `json:"summary"`

	// Batch summaries have these.
	Batch      any                 `json:"batch"`
	Policy     any                 `json:"policy"`
	Expected   any                 `json:"expected"`
	Reviews    any                 `json:"reviews"`
	Decided    any                 `json:"decided"`
	Degraded   any                 `json:"degraded"`
	Gates      any                 `json:"gates"`
	Outcomes   any                 `json:"outcomes"`
	Judges     []batchJudgeFigures `json:"judges"`
	OpenedAt   any                 `json:"opened_at"`
	Deadline   any                 `json:"deadline"`
	Trigger    any                 `json:"trigger"`
	FinishedAt any                 `json:"finished_at"`
}

type batchJudgeFigures struct {
	Judge   any `json:"judge"`
	Heard   any `json:"heard"`
	Missing any `json:"missing"`
}

// pointFigures is what later attempts are matched against when a finding has been dismissed.
type pointFigures struct {
	ID       any `json:"id"`
	Title    any `json:"title"`
	Priority any `json:"priority"`
	Path     any `json:"path"`
	Line     any `json:"line"`
	Sources  []struct {
		Judge  any `json:"judge"`
		Text   any `json:"text"`
		Detail any `json:"detail"`
	} `json:"sources"`
}

func noticeFiguresIn(event events.Event) ([]byte, error) {
	var f noticeFigures
	if err := json.Unmarshal(event.Data, &f, tolerant); err != nil {
		return nil, fmt.Errorf("its data is not a notice's: %w", err)
	}
	f.EventID = event.ID
	f.EventType = event.Type
	f.EventSubject = event.Subject
	return json.Marshal(f, tolerant)
}
