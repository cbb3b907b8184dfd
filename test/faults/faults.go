//go:build unix

package main

import (
	"bytes"
	"context"
	"errors"
	"math/rand/v2"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/gavel/gavel/internal/lib/retry"
)

// outage outlasts every deadline and the duplicate window.
const outage = max(longestTimeout, duplicateWindow) + 2*time.Second

// faults come in two independent series, one to the workers and one to the servers, so that they overlap.
// Only one server fails at a time, because JetStream promises nothing with two down.
type faults struct {
	*site
	until time.Time
	made  atomic.Int32
}

type fault func(ctx context.Context, victim int) error

// make goes through all the kinds in a shuffled order, and then again until the time is up.
func (f *faults) make(ctx context.Context, seed, series uint64, kinds []fault) error {
	random := rand.New(rand.NewPCG(seed, series))
	for round := 0; ; round++ {
		for _, kind := range random.Perm(len(kinds)) {
			if round > 0 && time.Now().After(f.until) {
				return nil
			}
			pause := time.Duration(200+random.IntN(600+min(round, 1)*4000)) * time.Millisecond
			if err := retry.Sleep(ctx, pause); err != nil {
				return err
			}
			f.made.Add(1)
			if err := kinds[kind](ctx, random.IntN(nodes)); err != nil {
				return err
			}
		}
	}
}

func (f *faults) toWorkers() []fault {
	return []fault{
		func(ctx context.Context, i int) error { return f.crash(ctx, time.Second, f.workers[i]) },
		// The worker is paused for long enough to lose its partitions, and resumes as if it still had them.
		func(ctx context.Context, i int) error { return f.freeze(ctx, 4*time.Second, f.workers[i]) },
		func(ctx context.Context, _ int) error { return f.crash(ctx, outage, f.workers...) },
	}
}

func (f *faults) toServers() []fault {
	recovered := func(ctx context.Context, err error) error { return errors.Join(err, waitHealthy(ctx, f.servers...)) }
	return []fault{
		func(ctx context.Context, i int) error { return recovered(ctx, f.crash(ctx, time.Second, f.servers[i])) },
		func(ctx context.Context, i int) error {
			return recovered(ctx, f.freeze(ctx, 3*time.Second, f.servers[i]))
		},
		func(ctx context.Context, _ int) error { return recovered(ctx, f.stepDown(ctx)) },
		func(context.Context, int) error {
			f.say("cut every client's connection")
			for _, p := range f.proxies {
				p.Cut()
			}
			return nil
		},
	}
}

func (f *faults) crash(ctx context.Context, length time.Duration, victims ...*process) error {
	for _, p := range victims {
		if err := p.checkRunning(); err != nil {
			return err
		}
		f.say("kill %s for %s", p.name, length)
		p.kill()
	}
	err := retry.Sleep(ctx, length)
	for _, p := range victims {
		err = errors.Join(err, p.start())
	}
	return err
}

func (f *faults) freeze(ctx context.Context, length time.Duration, p *process) error {
	if err := p.checkRunning(); err != nil {
		return err
	}
	f.say("pause %s for %s", p.name, length)
	p.signal(syscall.SIGSTOP)
	defer p.signal(syscall.SIGCONT)
	return retry.Sleep(ctx, length)
}

func (f *faults) stepDown(ctx context.Context) error {
	f.say("step every stream's leader down")
	for _, stream := range []string{logStream, decisionStream, noticeStream, bucketStream} {
		err := eventually(ctx, func() error {
			ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
			defer cancel()
			reply, err := f.js.Conn().RequestWithContext(ctx, "$JS.API.STREAM.LEADER.STEPDOWN."+stream, nil)
			if err == nil && !bytes.Contains(reply.Data, []byte(`"success":true`)) {
				err = errors.New(string(reply.Data))
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}
