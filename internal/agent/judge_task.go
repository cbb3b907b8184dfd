package agent

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/agent/prompt"
)

// taskForSeat returns a seat's task, with the pending items that it has not yet voted on. On a committee, it adds the earlier stages' verdicts.
func taskForSeat(status *aggregate.Status, seat string) prompt.Task {
	stages := stagesOf(status.Settings)
	task := prompt.Task{Judge: seat, Stage: stages[seat], Request: events.Request{
		Role: events.RoleJudge, Pipeline: status.Pipeline, Review: status.Review, Title: status.Title,
		Items: []events.RequestItem{}, Choices: []string{}, Context: status.Context, Settings: &status.Settings,
	}}
	given := cmp.Or(status.Verdicts[seat], new(events.Verdict))
	for _, item := range status.Items {
		if _, covered := given.Items[item.ID]; !covered && (status.Pending == nil || slices.Contains(status.Pending, item.ID)) {
			task.Items = append(task.Items, events.RequestItem{Item: item})
		}
	}
	for _, other := range status.Settings.Judges {
		if verdict := status.Verdicts[other]; verdict != nil && stages[other] < task.Stage {
			earlier := *verdict
			earlier.Judge = other
			earlier.Usage = nil
			task.Earlier = append(task.Earlier, earlier)
		}
	}
	return task
}

// JudgeTask returns the task that gavel's own agent would get for a seat, for a judge that another program runs.
func JudgeTask(status *aggregate.Status, seat string) (prompt.Task, error) {
	if status.Phase != aggregate.Open {
		return prompt.Task{}, fmt.Errorf("the review %q takes no more verdicts; open a new one for another attempt", status.Review)
	}
	if seats := status.Settings.Judges; len(seats) > 0 {
		i := slices.IndexFunc(seats, func(name string) bool { return events.Fold(name) == events.Fold(seat) })
		if i < 0 {
			return prompt.Task{}, fmt.Errorf("%.200q has no seat in this review; the seats belong to %s", seat, strings.Join(seats, ", "))
		}
		seat = seats[i]
	}
	if due := DueJudges(status); slices.Contains(status.Awaited, seat) && !slices.Contains(due, seat) {
		return prompt.Task{}, fmt.Errorf("%s reads the verdicts of the earlier stages; first submit those of %s", seat, strings.Join(due, ", "))
	}
	return taskForSeat(withVerdicts(status), seat), nil
}

// withVerdicts fills in Verdicts for a status that was read over HTTP. Such a status has each judge's vote and reasoning, but no findings.
func withVerdicts(status *aggregate.Status) *aggregate.Status {
	if status.Verdicts != nil {
		return status
	}
	completed := *status
	completed.Verdicts = map[string]*events.Verdict{}
	for _, j := range status.Judges {
		if j.Status == events.Counted {
			completed.Verdicts[j.Judge] = &events.Verdict{Verdict: j.Verdict, Reasoning: j.Summary, Score: j.Score}
		}
	}
	return &completed
}
