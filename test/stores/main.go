// Stores writes a small data folder, for every later release to open.
//
// Run it for each release that changes what is stored, and keep the older files:
//
//	go run ./test/stores test/stores/testdata/NAME.zip
package main

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/broker/embedded"
	"github.com/gavel/gavel/internal/workflow/inprocess"
)

const (
	pipe = "prs"
	// soon is what unfinished work waits for. It runs out while the store is shut,
	// so that the store means the same tomorrow as in ten years.
	soon = 3 * time.Second
)

var pipelines = map[string]aggregate.Pipeline{pipe: {Settings: events.Settings{Policy: "panel", Judges: []string{"ann", "bo"}}}}

func main() {
	if len(os.Args) != 2 {
		log.Fatal("name the zip file to write")
	}
	if err := write(context.Background(), os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func write(ctx context.Context, path string) error {
	dir, err := os.MkdirTemp("", "gavel-store-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	s, err := inprocess.Start(ctx, inprocess.Options{Options: embedded.Options{Dir: dir}, Pipelines: pipelines})
	if err != nil {
		return err
	}
	err = addFinished(ctx, s)
	began := time.Now()
	if err := errors.Join(err, addUnfinished(ctx, s), s.Close()); err != nil {
		return err
	}
	if time.Since(began) >= soon {
		return fmt.Errorf("the unfinished reviews had %s to end in; try again when the machine is quiet", soon)
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o644)
	if err != nil {
		return err
	}
	archive := zip.NewWriter(file)
	return errors.Join(archive.AddFS(os.DirFS(dir)), archive.Close(), file.Close())
}

func verdict(judge, word string) events.Verdict {
	return events.Verdict{Judge: judge, Verdict: word, Score: new(7.0), Findings: []events.Finding{{Title: "Reset tokens never expire", Severity: events.High}}}
}

func ballot(timeout time.Duration) events.Settings {
	return events.Settings{Policy: "vote", Judges: []string{"ann", "bo"}, Timeout: events.Duration(timeout)}
}

func addFinished(ctx context.Context, s *inprocess.Service) error {
	c := s.Client
	scores := map[string]float64{"syntax_structure": 18, "tdd_compliance": 7, "test_coverage": 12, "test_quality": 13, "functional_correctness": 19, "code_quality": 14, "simplicity_bonus": 3}
	return errors.Join(
		c.Submit(ctx, pipe, "decided", verdict("ann", "approve")),
		c.Submit(ctx, pipe, "decided", verdict("bo", "reject")),
		c.Override(ctx, pipe, "decided", events.Override{By: "alice", Gate: events.GatePass, Reason: "Agreed in person."}),
		c.Label(ctx, pipe, "decided", "approve"),

		c.Open(ctx, pipe, "superseded", events.Opened{Revision: "9f2c"}),
		c.Submit(ctx, pipe, "superseded", verdict("ann", "approve")),
		c.Open(ctx, pipe, "successor", events.Opened{Revision: "9f2c", Supersedes: "superseded"}),
		c.Submit(ctx, pipe, "successor", verdict("bo", "approve")),

		c.Open(ctx, pipe, "synthesis", events.Opened{Settings: events.Settings{Policy: "synthesis", Size: 1}}),
		c.Submit(ctx, pipe, "synthesis", verdict("ann", "concerns")),
		c.Open(ctx, pipe, "arbitration", events.Opened{Settings: events.Settings{Policy: "arbitration", Size: 1}, Items: []events.Item{{ID: "a"}}}),
		c.Submit(ctx, pipe, "arbitration", events.Verdict{Judge: "ann", Items: map[string]events.ItemVerdict{"a": {Scores: scores}}}),
	)
}

func addUnfinished(ctx context.Context, s *inprocess.Service) error {
	c := s.Client
	triage := events.Settings{Policy: "triage", Judges: []string{"ann"}, Params: fmt.Appendf(nil, `{"request_timeout":%q}`, soon)}
	return errors.Join(
		c.Open(ctx, pipe, "following-up", events.Opened{Settings: triage, Items: []events.Item{{ID: "a"}}}),
		c.Submit(ctx, pipe, "following-up", events.Verdict{Judge: "ann", Items: map[string]events.ItemVerdict{"a": {Verdict: "yes", Reasoning: "Sound."}}}),

		c.Open(ctx, pipe, "open", events.Opened{Settings: ballot(soon)}),
		c.Submit(ctx, pipe, "open", verdict("ann", "yes")),

		c.OpenBatch(ctx, pipe, "night", events.BatchOpened{Settings: ballot(soon)}),
		c.Open(ctx, pipe, "night/whole", events.Opened{Batch: "night"}),
		c.Submit(ctx, pipe, "night/whole", verdict("ann", "yes")),
		c.Submit(ctx, pipe, "night/whole", verdict("bo", "yes")),
		c.Open(ctx, pipe, "night/half", events.Opened{Batch: "night"}),
		c.Submit(ctx, pipe, "night/half", verdict("ann", "yes")),
	)
}
