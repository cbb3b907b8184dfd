package aggregate

import (
	"maps"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/lists"
)

// Claim names one piece of a ledger's state. It is for drivers, not for users.
type Claim struct {
	key  Key
	kind claimKind
}

type claimKind int

const (
	reviewClaim claimKind = iota
	batchClaim
	usageClaim
)

// Claims returns the state that applying an input may read or change, apart from the rulebook.
// Two inputs with no claim in common give the same results in either order.
//
// Applying an earlier input with a claim in common can change this input's claims. So a driver that delays an input
// must call Claims again later, and must also delay every later input that shares a claim with it.
func (l *Ledger) Claims(in *Input) []Claim {
	var claims []Claim
	claimBatch := func(id string) {
		if id != "" {
			claims = append(claims, Claim{Key{in.Key.Pipeline, id}, batchClaim})
		}
	}
	claimBatch(in.Batch)
	for _, key := range in.Keys() {
		claims = append(claims, Claim{key, reviewClaim})
		// A review's batch never changes, so it can be read while a fork has the review.
		if review := l.reviews[key]; review != nil {
			claimBatch(review.batch)
		}
	}
	if l.touchesUsage(in) {
		claims = append(claims, Claim{Key{Pipeline: in.Key.Pipeline}, usageClaim})
	}
	return claims
}

// Fork returns a ledger that holds only what an input claims, so that another goroutine can apply the input to it.
// Until Join, the driver must leave that state alone. The input must not be a rulebook.
func (l *Ledger) Fork(in *Input) *Ledger {
	fork := l.engine.Ledger()
	fork.rulebook = l.rulebook
	fork.rulebookFrom = l.rulebookFrom
	fork.erasures = l.erasures
	for _, claim := range l.Claims(in) {
		if review := l.reviews[claim.key]; review != nil && claim.kind == reviewClaim {
			fork.reviews[claim.key] = review
		}
		if batch := l.batches[claim.key]; batch != nil && claim.kind == batchClaim {
			fork.batches[claim.key] = batch
		}
		if usage, ok := l.usage[claim.key.Pipeline]; ok && claim.kind == usageClaim {
			fork.usage[claim.key.Pipeline] = usage
		}
	}
	return fork
}

// Join takes back the state of a fork that has applied its input.
func (l *Ledger) Join(fork *Ledger) {
	maps.Copy(l.reviews, fork.reviews)
	maps.Copy(l.batches, fork.batches)
	maps.Copy(l.usage, fork.usage)
}

// Effort says roughly how much work an input is. It is for drivers, not for users.
type Effort int

// The efforts, from the least.
const (
	// Slight work is not worth a goroutine: it takes microseconds, or it cannot overlap with the inputs around it.
	Slight Effort = iota
	// Moderate work is ruling on a review of ordinary size.
	Moderate
	// Heavy work is anything on a review so large that it may take more than a few milliseconds.
	Heavy
	// Huge work is heavy, and may also take so much memory that a driver should do little of it at once.
	Huge
)

// Effort estimates the work of applying an input. A wrong estimate changes no result. Do not call it while a fork holds
// any of the input's claims.
func (l *Ledger) Effort(in *Input) Effort {
	const heavyBytes, hugeBytes = 64 << 10, 512 << 10
	bytes := len(in.entry.Body)
	for _, key := range in.Keys() {
		if review := l.reviews[key]; review != nil {
			bytes += review.size
		}
	}
	r := l.reviews[in.Key]
	switch {
	case in.Key.Review == "":
		return Slight
	case bytes >= hugeBytes:
		return Huge
	case bytes >= heavyBytes:
		return Heavy
	// The reviews of a batch, or under a pipeline's limits, share a claim, so they cannot run side by side.
	case r == nil || r.phase != Open || r.batch != "" || r.limited():
		return Slight
	case in.tick != nil || r.settings.Close != events.CloseAll || lists.Count(r.seats, unheard) == 1:
		return Moderate
	}
	return Slight
}
