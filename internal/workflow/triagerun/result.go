package triagerun

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/aggregate/triage"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/events/wording"
)

// Result is the state in which a run has left the manifest.
type Result struct {
	Decision *events.Decision
	// Summary covers every item, whichever run settled it. It is nil for a dry run, and without a quorum.
	Summary *events.Closed
	// Advice says what is left to do.
	Advice []string
	// Unfit says why the implementer could not work, if it could not.
	Unfit error
}

func (s *session) result(status *aggregate.Status) (*Result, error) {
	all, err := s.files.read()
	if err != nil {
		return nil, err
	}
	closed := &events.Closed{
		Pipeline: status.Pipeline, Review: status.Review, Title: status.Title, Gate: status.FollowUps.Gate, Items: []events.ClosedItem{},
		Summary: events.ClosedSummary{ByStatus: map[string]int{}, ByDecider: map[string]int{}},
	}
	closed.Usage = status.FollowUps.Usage
	if s.stopped != nil && closed.Gate == events.GatePass {
		closed.Gate = events.GateNone
	}
	s.past.learn(status)
	routed := routesOf(status)
	waiting := map[events.Role][]string{}
	for _, o := range all {
		if o.Status != statusPending {
			o.By = cmp.Or(o.By, triage.ByEarlier)
			closed.Summary.ByDecider[o.By]++
		} else if role := routed[o.ID]; role != "" {
			if r, ruled := s.past.rulingOn(o.item, role); ruled && r.accepts() {
				role = events.RoleImplementer
				o.Reasoning = "Accepted by " + r.by + ". "
			}
			waiting[role] = append(waiting[role], o.ID)
			o.Reasoning += "Waits for the " + string(role) + "."
		}
		closed.Summary.ByStatus[o.Status]++
		closed.Items = append(closed.Items, o.ClosedItem)
	}
	return &Result{Decision: status.Decision, Summary: closed, Advice: s.advice(closed, waiting), Unfit: s.unfit}, nil
}

func (s *session) advice(closed *events.Closed, waiting map[events.Role][]string) (advice []string) {
	branch := s.Roster.Branch(s.Pipeline, s.files.series)
	// Check the reasoning for the branch, because an item that the user implemented has no commit on it.
	committed := func(item events.ClosedItem) bool {
		return item.Status == triage.StatusImplemented && strings.Contains(item.Reasoning, branch)
	}
	if branch != "" && slices.ContainsFunc(closed.Items, committed) {
		advice = append(advice, fmt.Sprintf("The commits are on the branch %s. To take them: git merge %[1]s", branch))
	}
	if closed.Summary.ByStatus[triage.StatusFailed] > 0 {
		advice = append(advice, "To try the failed items again, run with --retry-failed.")
	}
	if s.stopped != nil {
		return append(advice, fmt.Sprintf("Items are left pending: %v, or run again to go on.", s.stopped))
	}
	for _, role := range []events.Role{events.RoleImplementer, events.RoleOwner, events.RoleUser} {
		ids := waiting[role]
		if len(ids) == 0 {
			continue
		}
		how := "add an agent with the role " + string(role) + " to the config file and run again"
		switch {
		case s.Roster.Serves(s.Pipeline, role, ""):
			how = "fix its agent and run again"
		case role == events.RoleUser:
			how = "run again in a terminal"
		}
		switch role {
		case events.RoleOwner:
			how += ", or rule with --answer " + ids[0] + "=implement (or defer, reject)"
		case events.RoleUser:
			how += ", or choose with --answer " + ids[0] + "=apply (or skip, defer)"
		default:
			how += `, or make the change yourself and set its status to "implemented"`
		}
		advice = append(advice, fmt.Sprintf("Pending for the %s: %s. To finish, %s.", role, wording.Clip(strings.Join(ids, ", "), 200), how))
	}
	return advice
}
