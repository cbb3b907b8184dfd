package agent

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
)

// reviewsPerRole limits the reviews in progress. The limit is for each role, so that a slow role does not delay the others.
const reviewsPerRole = 32

// job is one role's work on one review.
type job struct {
	aggregate.Key
	role events.Role
}

// queue runs jobs, and never runs the same job twice at once.
type queue struct {
	*Server
	working sync.WaitGroup

	mu sync.Mutex
	// again has an entry for each running job. The value is true if the review has changed since the job began, so the job must run again.
	again map[job]bool
	slots map[events.Role]chan struct{}
	// skipped has the opening time of each open review that needs no judge from an agent, so that a sweep need not read it again.
	skipped map[aggregate.Key]time.Time
}

func newQueue(s *Server) *queue {
	return &queue{Server: s, again: map[job]bool{}, slots: map[events.Role]chan struct{}{}, skipped: map[aggregate.Key]time.Time{}}
}

func (q *queue) sweep(ctx context.Context) error {
	reviews, err := q.Reader.Unfinished(ctx, q.Pipeline)
	for _, review := range q.dropSkipped(reviews) {
		if review.Phase == aggregate.Open {
			review.Waiting = events.RoleJudge
		}
		q.add(ctx, job{review.Key, review.Waiting})
	}
	return err
}

// dropSkipped removes the skipped reviews from a sweep's list. It also forgets any skipped review that is no longer open.
func (q *queue) dropSkipped(reviews []aggregate.Summary) []aggregate.Summary {
	q.mu.Lock()
	defer q.mu.Unlock()
	before := q.skipped
	q.skipped = map[aggregate.Key]time.Time{}
	return slices.DeleteFunc(reviews, func(review aggregate.Summary) bool {
		skipped := review.Phase == aggregate.Open && review.Stage <= 1 && before[review.Key].Equal(review.OpenedAt)
		if skipped {
			q.skipped[review.Key] = review.OpenedAt
		}
		return skipped
	})
}

func (q *queue) add(ctx context.Context, j job) {
	if !slices.ContainsFunc(q.Roster.agents, func(a *agent) bool { return a.worksIn(j.Pipeline) && a.Takes(j.role) }) {
		return
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	_, running := q.again[j]
	q.again[j] = running
	if running {
		return
	}
	if q.slots[j.role] == nil {
		q.slots[j.role] = make(chan struct{}, reviewsPerRole)
	}
	slots := q.slots[j.role]
	q.working.Go(func() {
		for again := true; again; {
			slots <- struct{}{}
			if err := q.do(ctx, j); err != nil && ctx.Err() == nil {
				q.Logger.Warn("work is left for another try", "pipeline", j.Pipeline, "review", j.Review, "role", j.role, "error", err)
			}
			<-slots
			again = q.finish(j)
		}
	})
}

// finish reports whether a job must run again. If not, it removes the job from the queue.
func (q *queue) finish(j job) (again bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	again = q.again[j]
	q.again[j] = false
	if !again {
		delete(q.again, j)
	}
	return again
}

func (q *queue) do(ctx context.Context, j job) error {
	status, err := q.Reader.Show(ctx, j.Pipeline, j.Review)
	switch {
	case err != nil:
		return err
	// Stages after the first always ask for judges, even without AskJudges.
	case j.role == events.RoleJudge && status.Phase == aggregate.Open && (status.Settings.AskJudges || status.Stage > 1):
		return q.FillSeats(ctx, status)
	case j.role == events.RoleJudge && status.Phase == aggregate.Open:
		q.mu.Lock()
		defer q.mu.Unlock()
		q.skipped[j.Key] = status.OpenedAt
	case j.role == status.Waiting:
		return q.Answer(ctx, status)
	}
	return nil
}
