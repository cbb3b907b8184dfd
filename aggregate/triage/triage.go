// Package triage is the policy that answers "which of these suggestions do we
// act on?". Judges vote on each item, the votes route it, and follow-up requests
// to the owner, the user and the implementer settle it.
package triage

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/aggregate/internal/prose"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/lists"
)

// Name is the policy's name in a review's settings.
const Name = "triage"

// Routed is the outcome of a triage that had its quorum.
const Routed = "routed"

// The votes on an item.
const (
	Yes = "yes"
	No  = "no"
)

// Route is where the votes send an item.
type Route string

// The routes.
const (
	RouteImplement Route = "implement" // every seat said yes
	RouteOwner     Route = "owner"     // more than half did
	RouteUser      Route = "user"      // half or fewer did; or none did, but a vote is missing or the item is tagged block
	RouteSkip      Route = "skip"      // every seat said no
	RouteDone      Route = "done"      // the item was not pending
)

// Params are the policy's settings.
type Params struct {
	// DryRun ends the review at its decision, with no follow-ups.
	DryRun bool `json:"dry_run,omitzero"`
	// RequestTimeout is how long a request waits for its answer: 7 days by default.
	RequestTimeout events.Duration `json:"request_timeout,omitzero"`
}

// Detail is the policy's part of a decision.
type Detail struct {
	// Items are in the order given.
	Items []RoutedItem `json:"items"`
	// Blocking are the ids of the items that fail the gate until they are implemented.
	Blocking []string `json:"blocking"`
	DryRun   bool     `json:"dry_run"`
}

// RoutedItem is one item's votes and route.
type RoutedItem struct {
	ID string `json:"id"`
	// Route is empty for a pending item when there is no decision.
	Route Route `json:"route,omitempty"`
	Yes   int   `json:"yes"`
	No    int   `json:"no"`
	// Votes are in seat order. A seat without a vote on the item is left out.
	Votes []events.Vote `json:"votes"`
	Title string        `json:"title,omitempty"`
	Tag   string        `json:"tag,omitempty"`
	// Status is set when Route is RouteDone.
	Status string `json:"status,omitempty"`
}

// New returns the policy.
func New() aggregate.Policy {
	return latest{policy{version: 2, readVote: readVote, readTag: readTag, checkVoted: aggregate.CheckVoted, recordsCommit: true}}
}

type latest struct{ policy }

// Earlier implements aggregate.Revised.
func (latest) Earlier() []aggregate.Policy { return []aggregate.Policy{policyV1} }

// policy is one version of the policy. Its fields are all that differs between versions.
type policy struct {
	version int
	// readVote returns Yes, No, events.VerdictAbstain for a word that covers an item without a vote, or "".
	readVote func(word string) string
	// readTag returns TagBlock for a tag that blocks, and any other tag as it is.
	readTag func(tag string) string
	// checkVoted returns an *aggregate.NoVote for a verdict word that is no vote.
	checkVoted func(verdict string) error
	// recordsCommit says that the closed event has each implemented item's commit.
	recordsCommit bool
}

func (p policy) Describe() aggregate.Description {
	return aggregate.Description{
		Name: Name, Version: p.version, Summary: "routes each suggestion by its votes",
		Judges:  []string{"correctness", "consistency", "feasibility"},
		Wording: []string{"reasoning", "title"},
	}
}

func (p policy) Open(brief aggregate.Brief) (aggregate.Rules, error) {
	r := &rules{policy: p, items: brief.Items, context: brief.Context, index: make(map[string]int, len(brief.Items))}
	if err := brief.ReadParams(&r.params); err != nil {
		return nil, err
	}
	r.params.RequestTimeout = cmp.Or(r.params.RequestTimeout, events.Duration(7*24*time.Hour))
	timeout := time.Duration(r.params.RequestTimeout)
	if timeout < events.MinTimeout {
		return nil, events.Invalid.Errorf("params.request_timeout is %v; the least is %v", timeout, events.MinTimeout)
	}
	if timeout > events.MaxTimeout {
		return nil, events.TooLarge.Errorf("params.request_timeout is %v; the limit is %v", r.params.RequestTimeout, events.Duration(events.MaxTimeout))
	}
	for i, item := range brief.Items {
		suggestion, err := ReadSuggestion(item)
		if err != nil {
			return nil, err
		}
		suggestion.Tag = p.readTag(suggestion.Tag)
		r.suggestions = append(r.suggestions, suggestion)
		r.index[item.ID] = i
		if suggestion.Pending() {
			r.pending = append(r.pending, item.ID)
		}
	}
	return r, nil
}

type rules struct {
	policy
	params  Params
	context json.RawMessage
	// items are as they were sent, and suggestions are the same items as they were read. index gives an id's place in both.
	items       []events.Item
	suggestions []Suggestion
	index       map[string]int
	pending     []string
}

func (r *rules) Pending() []string { return r.pending }

// Check allows votes on items that are not pending, so that the same vote file works when a run is resumed. A judge may
// abstain on an item: the judge has then answered for it, but not voted.
func (r *rules) Check(v *events.Verdict) (string, error) {
	if err := r.checkVoted(v.Verdict); err != nil {
		return "", err
	}
	if len(v.Items) == 0 {
		return "", events.Invalid.Errorf(`items is missing; vote on each item, as in {"items": {"ID": {"vote": "yes", "reasoning": "…"}}}`)
	}
	for _, id := range lists.SortedKeys(v.Items) {
		if _, ok := r.index[id]; !ok {
			return "", events.Invalid.Errorf("items.%s is not an item of this review; its pending items are: %s", id, cmp.Or(prose.List(r.pending), "none"))
		}
		if vote := v.Items[id].Verdict; r.readVote(vote) == "" {
			return "", events.Invalid.Errorf("items.%s.vote is %q; send yes or no", id, vote)
		}
	}
	return "", nil
}

func readVote(word string) string {
	switch stance := events.StanceOf(word); {
	case stance.Approves():
		return Yes
	case stance == events.StanceRejects:
		return No
	case stance == events.StanceUnknown || events.Fold(word) == "skip":
		// Triage can skip an item, so "skip" may mean no as well as an abstention.
		return ""
	}
	return events.VerdictAbstain
}

func readTag(tag string) string {
	if slices.Contains([]string{TagBlock, "blocks", "blocking", "blocker"}, strings.Trim(tag, "[]*`.!: ")) {
		return TagBlock
	}
	return tag
}
