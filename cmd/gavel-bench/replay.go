package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/gavel/gavel/internal/audit"
)

// replayMemory runs the real command on a history, and again on ten times as much.
func replayMemory(ctx context.Context, r *rig) (all figures, err error) {
	if err := r.setUp(ctx); err != nil {
		return nil, err
	}
	most := cmp.Or(r.reviews, 1_000_000)
	decided := 0
	for round, size := range []int{most / 10, most} {
		if _, err := r.fill(ctx, decided, size); err != nil {
			return nil, err
		}
		decided = size
		began := time.Now()
		peak, err := r.replayProcess(ctx, decided)
		if err != nil {
			return nil, err
		}
		name := []string{"small_history_", "large_history_"}[round]
		all = append(all, figure{name + "reviews", float64(size)}, figure{name + "replay_seconds", time.Since(began).Seconds()}, figure{name + "replay_mib", peak})
	}
	return all, nil
}

func (r *rig) replayProcess(ctx context.Context, reviews int) (peakMiB float64, err error) {
	p := &process{cmd: r.prepare(ctx, "replay", "--format", "json")}
	out, err := p.cmd.StdoutPipe()
	if err == nil {
		err = p.cmd.Start()
	}
	if err != nil {
		return 0, err
	}
	var summary audit.Summary
	read := make(chan error)
	go func() { read <- json.NewDecoder(out).Decode(&summary) }()
	// The peak can be read only while the process lives.
	for waiting := true; waiting; {
		if mib, err := p.peakMiB(); err == nil {
			peakMiB = mib
		}
		select {
		case err = <-read:
			waiting = false
		case <-time.After(20 * time.Millisecond):
		}
	}
	_ = out.Close()
	if err == nil && summary.Same != reviews {
		err = fmt.Errorf("of %d reviews, the replay found %+v", reviews, summary)
	}
	return peakMiB, errors.Join(err, p.cmd.Wait())
}
