package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/ingest/batch"
)

var models = []string{"gpt", "claude", "llama"}

// passes is a model's vote on an item. On the second night, some items get better and some worse.
func passes(night, item, model int) bool {
	return approves(item+night*(item%50/49), model) || approves(item, model+len(models))
}

// nightly runs a nightly evaluation twice through the real commands, and checks their results against its own count.
func nightly(ctx context.Context, r *rig) (figures, error) {
	items := cmp.Or(r.reviews, 50_000)
	if _, err := r.serve(ctx); err != nil {
		return nil, err
	}
	var submitting time.Duration
	for night := range 2 {
		id := "night-" + strconv.Itoa(night)
		_, err := r.command(ctx, nil, "open", "--batch", id, "--policy", "vote", "--params", `{"pass":["pass"]}`,
			"--judges", "gpt,claude,llama", "--timeout", "12h", "--reviews", strconv.Itoa(items))
		for model := 0; model < len(models) && err == nil; model++ {
			var lines []byte
			for item := range items {
				lines = fmt.Appendf(lines, `{"item":"q%d","verdict":%q,"reasoning":%q}`+"\n", item, map[bool]string{true: "pass", false: "fail"}[passes(night, item, model)], effects[item%len(effects)])
			}
			began := time.Now()
			_, err = r.command(ctx, lines, "submit", "--batch", id, "--judge", models[model], "-")
			submitting += time.Since(began)
		}
		if err != nil {
			return nil, err
		}
	}
	began := time.Now()
	summary, err := r.command(ctx, nil, "wait", "--batch", "night-1", "--baseline", "night-0", "--min-pass", "0.5", "--format", "json")
	if err != nil {
		return nil, err
	}
	waited := time.Since(began)
	if err := checkNights(summary, items); err != nil {
		return nil, err
	}
	replayed, err := timed(func() error { return r.replay(ctx, 2*items) })
	return figures{
		{"items", float64(items)}, {"submit_verdicts_per_second", perSecond(2*items*len(models), submitting)},
		{"wait_and_compare_seconds", waited.Seconds()}, {"replay_seconds", replayed.Seconds()},
	}, err
}

func checkNights(summary []byte, items int) error {
	var got batch.Result
	if err := json.Unmarshal(summary, &got); err != nil || got.Baseline == nil {
		return errors.Join(errors.New("gavel wait gave no comparison"), err)
	}
	majority := func(night, item int) bool {
		a, b, c := passes(night, item, 0), passes(night, item, 1), passes(night, item, 2)
		return a && b || a && c || b && c
	}
	var want [3]int // passed, better, worse
	for item := range items {
		was, now := majority(0, item), majority(1, item)
		for i, counts := range []bool{now, now && !was, was && !now} {
			if counts {
				want[i]++
			}
		}
	}
	if have := [3]int{got.Gates[events.GatePass], len(got.Baseline.Better), len(got.Baseline.Worse)}; have != want {
		return fmt.Errorf("passed, better and worse are %v; they should be %v", have, want)
	}
	return nil
}

// prepare returns a gavel command, not yet started, that connects to the rig's service.
func (r *rig) prepare(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, r.gavel, append(args, "--nats", r.address, "--creds", r.creds, "--prefix", r.storage.Namespace.String())...)
	cmd.Stderr = os.Stderr
	return cmd
}

// command runs a gavel command, and returns its standard output.
func (r *rig) command(ctx context.Context, stdin []byte, args ...string) ([]byte, error) {
	cmd := r.prepare(ctx, args...)
	cmd.Stdin = bytes.NewReader(stdin)
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("gavel %s: %w", args[0], err)
	}
	return out, nil
}

// decideOnce times the whole process, from before it starts until it has exited.
func decideOnce(ctx context.Context, r *rig) (figures, error) {
	var file struct {
		Review   string            `json:"review"`
		Verdicts []*events.Verdict `json:"verdicts"`
	}
	file.Review = reviewID(1)
	for judge := range judges {
		file.Verdicts = append(file.Verdicts, verdictOf(1, judge))
	}
	path := filepath.Join(r.dir, "review.json")
	text, err := json.Marshal(file)
	if err = cmp.Or(err, os.WriteFile(path, text, 0o600)); err != nil {
		return nil, err
	}
	took := make([]float64, 50)
	for i := range took {
		began := time.Now()
		// A failed gate also gives a non-zero exit status, so check the output to tell whether the command worked.
		out, failure := exec.CommandContext(ctx, r.gavel, "decide", "--format", "json", path).Output()
		took[i] = milliseconds(time.Since(began))
		var decision events.Decision
		if err := cmp.Or(json.Unmarshal(out, &decision), checkDecision(&decision)); err != nil {
			return nil, errors.Join(failure, err)
		}
	}
	return delays("decide", took), nil
}
