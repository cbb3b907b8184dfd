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

// outage is how long a long fault lasts. It is longer than the reviews' timeouts and JetStream's duplicate window.
const outage = max(longestTimeout, duplicateWindow) + 2*time.Second

// faults disturb a site. Only one server fails at a time, because JetStream promises nothing with two down.
type faults struct {
	*site
	until time.Time
	made  atomic.Int32
	// flips counts the changes of settings.
	flips int
}

type fault func(ctx context.Context, victim int) error

// make injects every kind of fault once, in a shuffled order, and then repeats until the time is up.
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
		func(ctx context.Context, i int) error { return f.changeSettings(ctx, f.workers[i]) },
		f.failDeliveries,
	}
}

func (f *faults) toPower() []fault {
	return []fault{
		f.cutPower, f.cutPower, f.cutPower, f.failDeliveries,
		func(ctx context.Context, _ int) error { return f.changeSettings(ctx, f.workers[0]) },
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
		func(ctx context.Context, i int) error { return recovered(ctx, f.isolate(ctx, i)) },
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

// changeSettings swaps the label that passes, and restarts a worker to put that in force.
func (f *faults) changeSettings(ctx context.Context, worker *process) error {
	f.flips++
	passing := []string{"approve", "reject"}[f.flips%2]
	f.say("let %q pass in %s", passing, settingsPipeline)
	if err := f.configure(passing); err != nil {
		return err
	}
	return f.crash(ctx, 0, worker)
}

func (f *faults) failDeliveries(ctx context.Context, _ int) error {
	const length = 2 * time.Second
	f.say("fail every delivery for %s", length)
	f.hook.failing.Store(true)
	defer f.hook.failing.Store(false)
	return retry.Sleep(ctx, length)
}

// isolate cuts a server off from the other two. Its clients can still reach it.
func (f *faults) isolate(ctx context.Context, server int) error {
	f.say("cut %s off from the other servers for %s", f.servers[server].name, outage)
	for _, link := range f.routes[server] {
		link.SetDown(true)
		defer link.SetDown(false)
	}
	return retry.Sleep(ctx, outage)
}

// cutPower lets the service work for a while first, so that there is something to lose.
func (f *faults) cutPower(ctx context.Context, _ int) error {
	service := f.workers[0]
	if err := errors.Join(waitHealthy(ctx, service), retry.Sleep(ctx, time.Second)); err != nil {
		return err
	}
	f.say("cut the power")
	// Kill the service before the disk stops, as a real power cut would leave it no time to acknowledge anything. A kill syncs nothing.
	service.kill()
	if err := f.disk.cutPower(); err != nil {
		return err
	}
	if err := errors.Join(f.disk.unmount(ctx), f.disk.mount(ctx)); err != nil {
		return err
	}
	return service.start()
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
