package membership

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/nats-io/nats.go"

	"github.com/gavel/gavel/internal/broker/natstest"
)

var six = []string{"a", "b", "c", "d", "e", "f"}

// process is a member, and the tasks that it is really running.
type process struct {
	conn    *nats.Conn
	running sync.Map
	leave   func()
}

func join(t *testing.T, url string, work func(context.Context) error, tasks ...string) *process {
	p := &process{conn: natstest.Connect(t, url)}
	c := &Group{Conn: p.conn, Subject: "members", Tasks: tasks, Logger: slog.New(slog.DiscardHandler)}
	c.Work = func(ctx context.Context, task string) error {
		if _, twice := p.running.LoadOrStore(task, nil); twice {
			t.Errorf("%s runs twice in one process", task)
		}
		defer p.running.Delete(task)
		return work(ctx)
	}
	ctx, cancel := context.WithCancel(t.Context())
	var run sync.WaitGroup
	run.Go(func() {
		if err := c.Run(ctx); err != nil {
			t.Error(err)
		}
	})
	p.leave = func() {
		cancel()
		run.Wait()
	}
	t.Cleanup(p.leave)
	return p
}

func steady(ctx context.Context) error {
	<-ctx.Done()
	return nil
}

// shared returns once the processes run each task once, in equal shares.
func shared(t *testing.T, processes ...*process) {
	t.Helper()
	natstest.Eventually(t, func() error {
		var all []string
		for i, p := range processes {
			for task := range p.running.Range {
				all = append(all, fmt.Sprint(task))
			}
			if len(all) != (i+1)*len(six)/len(processes) {
				return fmt.Errorf("the first %d processes run %v", i+1, all)
			}
		}
		if slices.Sort(all); !slices.Equal(all, six) {
			return fmt.Errorf("they run %v", all)
		}
		return nil
	})
}

func TestTasksAreSharedAsMembersComeLeaveAndDie(t *testing.T) {
	t.Parallel()
	url := natstest.Start(t, "").URL()
	first := join(t, url, steady, six...)
	shared(t, first)
	second, third := join(t, url, steady, six...), join(t, url, steady, six...)
	shared(t, first, second, third)
	first.leave()
	shared(t, second, third)
	second.conn.Close()
	shared(t, third)
}

func TestMembersMeetAgainAfterAServerRestartAndIgnoreNoise(t *testing.T) {
	t.Parallel()
	server := natstest.Start(t, "")
	first, second := join(t, server.URL(), steady, six...), join(t, server.URL(), steady, six...)
	shared(t, first, second)
	server.Restart()
	third := join(t, server.URL(), steady, six...)
	for _, noise := range []string{"", "{", `{"tasks":["a"]}`, `{"id":"idle"}`} {
		if err := third.conn.Publish("members", []byte(noise)); err != nil {
			t.Fatal(err)
		}
	}
	shared(t, first, second, third)
}

func TestATaskThatFailsIsStartedAgain(t *testing.T) {
	t.Parallel()
	var starts atomic.Int32
	third := make(chan struct{})
	join(t, natstest.Start(t, "").URL(), func(context.Context) error {
		if starts.Add(1) == 3 {
			close(third)
		}
		return errors.New("failed")
	}, "a")
	<-third
}

func TestATaskGoesOnlyToAMemberWhoCanDoIt(t *testing.T) {
	for i := range 20 {
		old, upgraded := fmt.Sprint("old", i), fmt.Sprint("new", i)
		got := assign(map[string][]string{old: {"a", "b"}, upgraded: {"a", "b", "c"}, "idle": nil})
		if len(got[old]) != 1 || len(got[upgraded]) != 2 || !slices.Contains(got[upgraded], "c") || got["idle"] != nil {
			t.Fatalf("got %v", got)
		}
	}
}
