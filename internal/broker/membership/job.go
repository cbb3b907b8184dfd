package membership

import (
	"cmp"
	"context"
	"crypto/sha256"
	"slices"
	"time"

	"github.com/gavel/gavel/internal/broker/jsapi"
	"github.com/gavel/gavel/internal/lib/lists"
	"github.com/gavel/gavel/internal/lib/retry"
)

// job is one run of a task, from when it is assigned until it is taken away.
type job struct {
	cancel  context.CancelFunc
	stopped bool
	done    chan struct{}
}

func (j *job) stop() {
	j.stopped = true
	j.cancel()
}

// start runs a task once its earlier job in this process, if any, has ended.
func (g *Group) start(ctx context.Context, task string, earlier *job) *job {
	ctx, cancel := context.WithCancel(jsapi.HideDeadline(ctx))
	j := &job{cancel: cancel, done: make(chan struct{})}
	g.jobs.Go(func() {
		defer close(j.done)
		if earlier != nil {
			<-earlier.done
		}
		g.keepRunning(ctx, task)
	})
	return j
}

func (g *Group) keepRunning(ctx context.Context, task string) {
	pauses := retry.Doubling(50*time.Millisecond, 2*time.Second)
	for ctx.Err() == nil {
		began := time.Now()
		err := g.Work(ctx, task)
		if ctx.Err() != nil {
			return
		}
		if time.Since(began) > 5*pauses.MaxInterval {
			pauses.Reset()
		}
		pause := pauses.NextBackOff()
		g.Logger.Warn("task stopped, and will start again", "group", g.Subject, "task", task, "in", pause, "error", err)
		_ = retry.Sleep(ctx, pause)
	}
}

// assign gives each task to the least loaded member who can do it. Ties go by a
// hash of the pair, so that few tasks move when a member comes or goes.
func assign(able map[string][]string) map[string][]string {
	candidates := map[string][]string{}
	for id, tasks := range able {
		for _, task := range tasks {
			candidates[task] = append(candidates[task], id)
		}
	}
	assigned := map[string][]string{}
	for _, task := range lists.SortedKeys(candidates) {
		id := slices.MinFunc(candidates[task], func(a, b string) int {
			first, second := sha256.Sum256([]byte(task+a)), sha256.Sum256([]byte(task+b))
			return cmp.Or(len(assigned[a])-len(assigned[b]), slices.Compare(first[:], second[:]))
		})
		assigned[id] = append(assigned[id], task)
	}
	return assigned
}
