package triage

import (
	"cmp"
	"time"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/lists"
)

// Besides the roles, these can decide an item. A closed event's summary counts the items under these names and under
// each role. An item's own "by" is the one that its answer gave, if any.
const (
	ByJudges    = "judges"    // a unanimous vote
	ByEarlier   = "earlier"   // the item was settled before the review opened
	ByTimeout   = "timeout"   // its request was not answered in time
	ByCancelled = "cancelled" // the review was cancelled
)

// batchSize is how many items the user is asked about at once.
const batchSize = 4

// task is one item on its way to a final status.
type task struct {
	asked events.RequestItem
	// waitsFor is the role that must answer next, or "" once the item has its status.
	waitsFor events.Role
	status   string
	// decider is the role or the By constant that last moved the item. by is who that was, and reasoning says why.
	decider, by, reasoning string
	// commit is the one that the implementer named.
	commit string
}

func (t *task) settle(status, decider, by, reasoning string) {
	t.waitsFor = ""
	t.status = status
	t.decider = decider
	t.by = cmp.Or(by, decider)
	t.reasoning = reasoning
}

// sendToImplementer records who decided that the item should be implemented.
func (t *task) sendToImplementer(decider, by, reasoning string) {
	t.settle("", decider, by, reasoning)
	t.waitsFor = events.RoleImplementer
}

type followUp struct {
	*rules
	tasks []task
	// role and batch are the outstanding request: who was asked, and about which tasks.
	role  events.Role
	batch []*task
}

func (r *rules) FollowUp(h aggregate.Hearing) aggregate.FollowUp {
	if r.params.DryRun {
		return nil
	}
	f := &followUp{rules: r, tasks: make([]task, len(r.items))}
	for i, item := range r.route(h) {
		t := &f.tasks[i]
		t.asked = events.RequestItem{Item: r.items[i], Votes: item.Votes}
		switch item.Route {
		case RouteImplement:
			t.sendToImplementer(ByJudges, "", "Every judge voted yes.")
		case RouteOwner:
			t.waitsFor = events.RoleOwner
		case RouteUser:
			t.waitsFor = events.RoleUser
		case RouteSkip:
			t.settle(StatusSkipped, ByJudges, "", "Every judge voted no.")
		case RouteDone:
			t.settle(item.Status, ByEarlier, "", "")
		}
	}
	return f
}

func (f *followUp) Next() *aggregate.Question {
	if len(f.open()) == 0 {
		f.role, f.batch = f.nextBatch()
	}
	if len(f.batch) == 0 {
		return nil
	}
	q := &aggregate.Question{Role: f.role, Choices: choices(f.role), Context: f.context, Timeout: time.Duration(f.params.RequestTimeout)}
	q.Items = lists.Map(f.batch, func(t *task) events.RequestItem { return t.asked })
	return q
}

// nextBatch returns the first item that waits for the implementer or the owner. If there is none, it returns up to batchSize items for the user.
func (f *followUp) nextBatch() (events.Role, []*task) {
	var batch []*task
	for i := range f.tasks {
		switch t := &f.tasks[i]; {
		case t.waitsFor == events.RoleImplementer || t.waitsFor == events.RoleOwner:
			return t.waitsFor, []*task{t}
		case t.waitsFor == events.RoleUser && len(batch) < batchSize:
			batch = append(batch, t)
		}
	}
	return events.RoleUser, batch
}

// open returns the tasks of the outstanding request that have no answer yet.
func (f *followUp) open() []*task {
	return lists.Filter(f.batch, func(t *task) bool { return t.waitsFor == f.role })
}

func (f *followUp) Expire() {
	for _, t := range f.open() {
		t.settle(StatusDeferred, ByTimeout, "", "The "+string(f.role)+" did not answer within "+f.params.RequestTimeout.String()+".")
	}
}

func (f *followUp) Cancel(reason string) {
	for i := range f.tasks {
		if t := &f.tasks[i]; t.waitsFor != "" {
			t.settle(StatusDeferred, ByCancelled, "", cmp.Or(reason, "The review was cancelled."))
		}
	}
}

func (f *followUp) Standing() events.Closed {
	closed := events.Closed{
		Items:   []events.ClosedItem{},
		Summary: events.ClosedSummary{ByStatus: map[string]int{}, ByDecider: map[string]int{}},
		Gate:    events.GatePass,
	}
	for i, t := range f.tasks {
		if f.suggestions[i].blocks(t.status) {
			closed.Gate = events.GateFail
		}
		if t.status != "" {
			closed.Items = append(closed.Items, events.ClosedItem{ID: t.asked.Item.ID, Status: t.status, By: t.by, Reasoning: t.reasoning, Commit: t.commit})
			closed.Summary.ByStatus[t.status]++
			closed.Summary.ByDecider[t.decider]++
		}
	}
	return closed
}
