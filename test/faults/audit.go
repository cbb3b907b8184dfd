//go:build unix

package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os/exec"
	"time"

	"github.com/gavel/gavel/internal/lib/retry"
)

// silence is how long to wait for new output after the faults end. Anything still missing then counts as lost.
// It is longer than a publisher's longest pause between tries.
const silence = 45 * time.Second

// settle checks the streams whenever they stop growing, until nothing more is due.
func (w *watch) settle(ctx context.Context) (*checker, error) {
	size := 0
	grew := time.Now()
	for round := 1; ; round++ {
		// Sleep for longer than the watch pauses between reads, so that each round sees a fresh read.
		if err := retry.Sleep(ctx, 1500*time.Millisecond); err != nil {
			return nil, err
		}
		seen := w.snapshot()
		seen.delivered = w.hook.received()
		if round%10 == 0 {
			w.say("so far %d log entries, %d decisions and %d deliveries", len(seen.log), len(seen.decisions), len(seen.delivered))
		}
		if now := len(seen.log) + len(seen.decisions) + len(seen.notices) + len(seen.delivered); now > size {
			size = now
			grew = time.Now()
			continue
		}
		c := check(w.reviews, seen)
		if c.lost == 0 {
			kept, err := readStreams(ctx, w.js)
			if err != nil {
				continue
			}
			c.checkKept(seen, kept)
		}
		if c.lost+c.overdue == 0 || time.Since(grew) > silence+w.retention {
			return c, nil
		}
	}
}

// audit waits for the workers, and checks the streams against the plan and against their replay.
func (w *watch) audit(ctx context.Context) (found counts, err error) {
	if err := waitHealthy(ctx, w.workers...); err != nil {
		return found, err
	}
	c, err := w.settle(ctx)
	if err != nil {
		return found, err
	}
	found = c.counts
	for _, problem := range c.examples {
		log.Print("  ", problem)
	}
	w.say("the streams are checked")
	same, err := w.replay(ctx)
	found.unreplayed = found.reviews - found.expired - same
	if err != nil {
		return found, err
	}
	return found, waitHealthy(ctx, w.workers...)
}

// replay runs `gavel replay` with the auditor's credential, and returns how many reviews it found the same, word for word.
func (s *site) replay(ctx context.Context) (int, error) {
	cmd := exec.CommandContext(ctx, s.gavel, "replay", "--format", "json")
	var stderr bytes.Buffer
	cmd.Env = s.login("audit")
	cmd.Stderr = &stderr
	out, failure := cmd.Output()
	lines := bytes.Split(bytes.TrimSpace(out), []byte("\n"))
	var summary struct{ Reviews, Same, Reworded int }
	if err := json.Unmarshal(lines[len(lines)-1], &summary); err != nil || summary.Reviews == 0 {
		return 0, fmt.Errorf("gavel replay: %w: %s", cmp.Or(failure, err), stderr.Bytes())
	}
	if !cmd.ProcessState.Success() {
		log.Printf("  replay: %.300s", lines[0])
		return min(summary.Same, summary.Reviews-1), nil
	}
	return summary.Same - summary.Reworded, nil
}
