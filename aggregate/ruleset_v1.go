package aggregate

import (
	"time"

	"github.com/gavel/gavel/aggregate/internal/merge"
	"github.com/gavel/gavel/events"
)

// rulesV1 is released. Stored reviews replay under it, so it must never change.
var rulesV1 = &ruleset{
	// Its decisions do not state a version.
	stamp:  0,
	decode: events.DecodeInboundV1,

	defaultPolicy:  "panel",
	defaultQuorum:  majority,
	defaultClose:   events.CloseAll,
	defaultTimeout: 10 * time.Minute,

	maxSeats:           100,
	maxEventsPerSender: 1000,
	maxAmendments:      1000,
	maxDismissals:      1000,
	maxEarlierEvents:   20_000,
	minTimeout:         100 * time.Millisecond,
	maxTimeout:         90 * 24 * time.Hour,

	isFiller: isFiller,
	group:    merge.Group,
	match:    merge.Match,
	remedies: merge.Remedies,
}
