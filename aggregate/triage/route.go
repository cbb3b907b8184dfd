package triage

import (
	"fmt"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/aggregate/internal/policykit"
	"github.com/gavel/gavel/aggregate/internal/prose"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/events/wording"
)

func (r *rules) Decide(h aggregate.Hearing) aggregate.Ruling {
	detail := Detail{Items: r.route(h), Blocking: []string{}, DryRun: r.params.DryRun}
	tally := map[string]int{Yes: 0, No: 0}
	routes := map[Route][]string{}
	for i, item := range detail.Items {
		tally[Yes] += item.Yes
		tally[No] += item.No
		routes[item.Route] = append(routes[item.Route], item.ID)
		if s := r.suggestions[i]; s.blocks(s.Status) {
			detail.Blocking = append(detail.Blocking, item.ID)
		}
	}
	ruling := policykit.NewRuling(h, r.reason(routes))
	ruling.Outcome = Routed
	ruling.Gate = events.GatePass
	ruling.Tally = tally
	ruling.Detail = detail
	ruling.NextSteps = r.nextSteps(routes)
	if len(detail.Blocking) > 0 {
		ruling.Gate = events.GateFail
		ruling.Reason += " The gate fails until every item tagged block is implemented: " + prose.List(detail.Blocking) + "."
	}
	return ruling
}

func (r *rules) route(h aggregate.Hearing) []RoutedItem {
	items := make([]RoutedItem, len(r.suggestions))
	for i, s := range r.suggestions {
		item := &items[i]
		*item = RoutedItem{ID: s.ID, Title: s.Title, Tag: s.Tag, Votes: []events.Vote{}}
		if !s.Pending() {
			item.Route = RouteDone
			item.Status = s.Status
			continue
		}
		for _, seat := range h.Seats {
			item.count(seat, r.readVote)
		}
		if !h.Short {
			item.Route = item.choose(len(h.Seats))
		}
	}
	return items
}

func (item *RoutedItem) count(seat aggregate.Seat, readVote func(string) string) {
	if !seat.Voted() {
		return
	}
	given := seat.Verdict.Items[item.ID]
	vote := readVote(given.Verdict)
	switch vote {
	case Yes:
		item.Yes++
	case No:
		item.No++
	default:
		return
	}
	item.Votes = append(item.Votes, events.Vote{Judge: seat.Judge, Verdict: vote, Reasoning: given.Reasoning})
}

func (item *RoutedItem) choose(seats int) Route {
	switch {
	case item.Yes == seats:
		return RouteImplement
	case 2*item.Yes > seats:
		return RouteOwner
	case item.No < seats || item.Tag == TagBlock:
		return RouteUser
	default:
		return RouteSkip
	}
}

// routeWords say what each route means, in a reason and as a next step.
var routeWords = [...]struct {
	route        Route
	reason, step string
}{
	{RouteImplement, "to implement", "Implement, test first: "},
	{RouteOwner, "for the owner", "The owner decides: "},
	{RouteUser, "for the user", "The user decides: "},
	{RouteSkip, "to skip", ""},
	{RouteDone, "already settled", ""},
}

func (r *rules) reason(routes map[Route][]string) string {
	if len(r.pending) == 0 {
		return "No item is pending."
	}
	var parts []string
	for _, words := range routeWords {
		if n := len(routes[words.route]); n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, words.reason))
		}
	}
	return "The votes route " + wording.Count(len(r.items), "item") + ": " + prose.List(parts) + "."
}

func (r *rules) nextSteps(routes map[Route][]string) []string {
	var steps []string
	for _, words := range routeWords {
		if ids := routes[words.route]; len(ids) > 0 && words.step != "" {
			steps = append(steps, words.step+prose.List(ids)+".")
		}
	}
	if r.params.DryRun && len(steps) > 0 {
		steps = append(steps, "This is a dry run, so nobody is asked and nothing is changed.")
	}
	return steps
}
