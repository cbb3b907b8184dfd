package triagerun

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/aggregate/triage"
	"github.com/gavel/gavel/consumer"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/events/wording"
	"github.com/gavel/gavel/internal/agent/inbox"
	"github.com/gavel/gavel/internal/lib/atomicfile"
	"github.com/gavel/gavel/internal/workflow/inprocess"
)

// savedState is the state that is not in the log.
type savedState struct {
	// Forgotten is how many of the first runs are ignored, because of --fresh.
	Forgotten int `json:"forgotten"`
	// Written records how far the manifest is known to be up to date. Without it, gavel could not tell a status that
	// it never wrote from one that the user has removed.
	Written string `json:"written"`
}

// history holds the votes and rulings of earlier runs. They are keyed by an item's fingerprint, so an edited item starts again.
type history struct {
	savedState
	path string
	runs int
	// next is this run's review, and last is the latest earlier one that settled an item.
	next aggregate.Key
	last *aggregate.Status
	// seats are those of the latest run in which anyone voted.
	seats   []string
	votes   map[[2]string]events.ItemVerdict // by folded seat and fingerprint
	rulings map[string]ruling
}

// ruling is the owner's or the user's choice for an item.
type ruling struct {
	role   events.Role
	by     string
	choice events.Choice
}

func (r ruling) accepts() bool {
	return r.choice.Choice == triage.ChoiceImplement || r.choice.Choice == triage.ChoiceApply
}

// readHistory reads a manifest's earlier runs from the log, and ends one that was interrupted.
func readHistory(ctx context.Context, service *inprocess.Service, dir, pipeline, series string) (*history, error) {
	h := &history{
		path:  filepath.Join(dir, "triage-"+digest(pipeline, series)+".json"),
		votes: map[[2]string]events.ItemVerdict{}, rulings: map[string]ruling{},
	}
	if data, err := os.ReadFile(h.path); err == nil {
		_ = json.Unmarshal(data, &h.savedState) // a damaged file is ignored, since the votes and rulings come from the log
	}
	// The id leaves room for the run's number.
	prefix := wording.Head(series, events.MaxNameBytes-10)
	for ; ; h.runs++ {
		h.next = aggregate.Key{Pipeline: pipeline, Review: fmt.Sprintf("%s/%d", prefix, h.runs+1)}
		status, err := service.Reader.Show(ctx, pipeline, h.next.Review)
		if errors.Is(err, consumer.ErrNoReview) {
			return h, nil
		}
		if err == nil && status.Phase != aggregate.Finished {
			err = service.Client.Cancel(ctx, pipeline, h.next.Review, "The run was interrupted, and the next takes over.")
		}
		if err != nil && !inbox.IsLate(err) {
			return nil, err
		}
		if status.FollowUps != nil && len(settled(status)) > 0 {
			h.last = status
		}
		if h.runs >= h.Forgotten {
			h.learn(status)
		}
	}
}

func (h *history) learn(status *aggregate.Status) {
	fingerprints := map[string]string{}
	for _, item := range status.Items {
		fingerprints[item.ID] = fingerprint(item)
	}
	for seat, verdict := range status.Verdicts {
		h.seats = status.Settings.Judges
		for id, vote := range verdict.Items {
			if vote.Verdict != events.VerdictAbstain {
				h.votes[[2]string{events.Fold(seat), fingerprints[id]}] = vote
			}
		}
	}
	// Remember only acceptances. Any other ruling closed its item, so if that item is pending again, the user has reset it and wants a new ruling.
	for _, answer := range status.Answers {
		for id, choice := range answer.Items {
			switch choice.Choice {
			case triage.ChoiceImplement:
				h.rulings[fingerprints[id]] = ruling{events.RoleOwner, answer.By, choice}
			case triage.ChoiceApply:
				h.rulings[fingerprints[id]] = ruling{events.RoleUser, answer.By, choice}
			case triage.ChoiceDefer, triage.ChoiceReject, triage.ChoiceSkip:
				delete(h.rulings, fingerprints[id])
			}
		}
	}
}

func (h *history) votesOf(seat string, items []events.Item) map[string]events.ItemVerdict {
	votes := map[string]events.ItemVerdict{}
	for _, item := range items {
		if vote, known := h.votes[[2]string{events.Fold(seat), fingerprint(item)}]; known {
			votes[item.ID] = vote
		}
	}
	return votes
}

func (h *history) rulingOn(item events.Item, role events.Role) (ruling, bool) {
	r := h.rulings[fingerprint(item)]
	return r, r.role == role
}

func (h *history) forget() error {
	clear(h.votes)
	clear(h.rulings)
	h.Forgotten = h.runs
	h.seats = nil
	return h.save()
}

func (h *history) save() error {
	data, err := json.Marshal(h.savedState)
	if err != nil {
		return err
	}
	return atomicfile.Write(h.path, data)
}

// fingerprint is a hash of what an item suggests. It does not depend on the item's status.
func fingerprint(item events.Item) string {
	s, _ := triage.ReadSuggestion(item) // already validated when the review opened
	return digest(append([]string{s.ID, s.Title, s.Description, s.SuggestedApproach}, s.Files...)...)
}

func digest(parts ...string) string {
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendf(nil, "%q", parts)))
}

// outcome is an item that a review has settled for good.
type outcome struct {
	events.ClosedItem
	item events.Item
}

// settled returns the closed items, without those that were deferred only because nobody answered.
func settled(status *aggregate.Status) (outcomes []outcome) {
	items := itemsByID(status.Items)
	deferred := map[string]bool{}
	for _, answer := range status.Answers {
		for id, choice := range answer.Items {
			deferred[id] = deferred[id] || choice.Choice == triage.ChoiceDefer
		}
	}
	for _, closed := range status.FollowUps.Items {
		if closed.By != triage.ByEarlier && closed.By != nobody && (closed.Status != triage.StatusDeferred || deferred[closed.ID]) {
			outcomes = append(outcomes, outcome{closed, items[closed.ID]})
		}
	}
	return outcomes
}

func itemsByID(items []events.Item) map[string]events.Item {
	byID := map[string]events.Item{}
	for _, item := range items {
		byID[item.ID] = item
	}
	return byID
}

func progress(status *aggregate.Status) string {
	return fmt.Sprintf("%s: %d items", status.Review, len(settled(status)))
}
