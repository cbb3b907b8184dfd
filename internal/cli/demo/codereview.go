package demo

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/aggregate/builtin"
	"github.com/gavel/gavel/aggregate/codereview"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/examples"
	"github.com/gavel/gavel/internal/ingest/diff"
	"github.com/gavel/gavel/internal/ingest/ignorefile"
	"github.com/gavel/gavel/internal/ingest/importer"
	"github.com/gavel/gavel/internal/ingest/submit"
)

// codeReview plays the code review example with its diff and its ignore file, so that it has findings of several standings.
func (p player) codeReview() error {
	changes, params, err := codeReviewSetup()
	if err != nil {
		return fmt.Errorf("the %s example: %w", codereview.Name, err)
	}
	sender := submit.Sender{Client: p.Client, Engine: aggregate.New(builtin.Policies()...), Pipeline: "code-review", Timeout: time.Minute, Lookup: func() submit.Lookup { return nil }}
	for review, err := range (importer.Options{FS: examples.FS}).Reviews(codereview.Name + "/review.json") {
		if err != nil {
			return err
		}
		review.Opened.Changes = changes
		review.Opened.Params = params
		if err := sender.Submit(p.ctx, review).Err; err != nil {
			return unlessRefused(err)
		}
	}
	return nil
}

func codeReviewSetup() (*events.Changes, json.RawMessage, error) {
	patch, err := examples.FS.ReadFile(codereview.Name + "/change.diff")
	if err != nil {
		return nil, nil, err
	}
	files, err := diff.Parse(string(patch))
	if err != nil {
		return nil, nil, err
	}
	text, err := examples.FS.ReadFile(codereview.Name + "/ignore.yaml")
	if err != nil {
		return nil, nil, err
	}
	ignore, err := ignorefile.Parse(text)
	if err != nil {
		return nil, nil, err
	}
	params, err := json.Marshal(map[string][]codereview.Ignore{"ignore": ignore})
	return &events.Changes{Root: "/ci/work", Files: files}, params, err
}
