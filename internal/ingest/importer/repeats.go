package importer

import (
	"fmt"
	"slices"

	"github.com/gavel/gavel/events"
)

// withoutReplaced keeps only the last element with each key. It calls replaced with each dropped element and the one that replaces it.
func withoutReplaced[T any, K comparable](all []T, key func(T) K, replaced func(earlier, later T)) []T {
	last := make(map[K]int, len(all))
	drop := map[int]bool{}
	for i, element := range all {
		k := key(element)
		if earlier, repeated := last[k]; repeated {
			replaced(all[earlier], element)
			drop[earlier] = true
		}
		last[k] = i
	}
	kept := all[:0]
	for i, element := range all {
		if !drop[i] {
			kept = append(kept, element)
		}
	}
	return kept
}

// keepLastVotes leaves each judge only its last verdict. A review closes as soon as every
// seat has voted, so whether a repeated vote counted would otherwise depend on its place in the files.
//
// It leaves a review alone if it has verdicts on items, which add up, or CloudEvents, which must keep their order.
func (c *collector) keepLastVotes(review *Review) (err error) {
	if slices.ContainsFunc(review.Messages, func(m Message) bool { return !m.isWholeVote() }) {
		return nil
	}
	judge := func(m Message) string { return events.Fold(m.Sender) }
	review.Messages = withoutReplaced(review.Messages, judge, func(earlier, later Message) {
		switch {
		case earlier.Place.File == later.Place.File:
			c.warnOnce(later.Place, "a judge votes more than once on one review, and its last vote counts")
		case c.Strict:
			err = later.Place.Errorf("%s has a verdict in %s too, and a judge has one vote; give each judge its own name, or remove one file", later.Sender, earlier.Place.File)
		default:
			warning := fmt.Sprintf("%s has a verdict in %s too, and a judge has one vote; this one counts", later.Sender, earlier.Place.File)
			c.warnOnceAbout(earlier.Place.File, later.Place, warning)
		}
	})
	return err
}

// isWholeVote reports whether the message is a verdict on the whole review, and not part of an event log.
func (m Message) isWholeVote() bool {
	v, isVerdict := m.Data.(*events.Verdict)
	return isVerdict && len(v.Items) == 0 && (m.event == nil || m.event.ID == "")
}
