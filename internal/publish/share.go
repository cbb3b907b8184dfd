package publish

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"strings"
	"sync"

	"github.com/gavel/gavel/internal/broker/membership"
	"github.com/gavel/gavel/internal/lib/lists"
)

// Share runs this process's share of some registered publishers until ctx ends.
// Each runs in one of the processes that have it, and moves when that one stops.
func (r *Registry) Share(ctx context.Context, publishers []Publisher, options Options) error {
	if len(publishers) == 0 {
		return nil
	}
	tasks := tasksOf(publishers)
	members := membership.Group{
		Conn: r.js.Conn(), Subject: r.namespace.String() + ".crew.publishers",
		Tasks: lists.SortedKeys(tasks), Logger: cmp.Or(options.Logger, slog.Default()),
		Work: func(ctx context.Context, task string) error {
			var running sync.WaitGroup
			for _, p := range tasks[task] {
				running.Go(func() { r.Run(ctx, p, options) })
			}
			running.Wait()
			return ctx.Err()
		},
	}
	return members.Run(ctx)
}

// tasksOf puts the publishers that share a rate limit in one task. A task's name lists all its publishers, so that if
// two processes are configured with different sets, each set is a separate task and every publisher still runs.
func tasksOf(publishers []Publisher) map[string][]Publisher {
	tasks := map[string][]Publisher{}
	byLimit := map[string][]Publisher{}
	for _, p := range publishers {
		if sharer, ok := p.Destination.(Sharer); ok {
			byLimit[sharer.Limit()] = append(byLimit[sharer.Limit()], p)
		} else {
			tasks[p.Name] = []Publisher{p}
		}
	}
	for _, together := range byLimit {
		names := lists.Map(together, func(p Publisher) string { return p.Name })
		slices.Sort(names)
		tasks[strings.Join(names, "+")] = together
	}
	return tasks
}
