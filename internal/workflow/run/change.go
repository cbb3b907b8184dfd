package run

import (
	"fmt"

	"github.com/gavel/gavel/aggregate/codereview"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/ingest/changeset"
	"github.com/gavel/gavel/internal/ingest/importer"
	"github.com/gavel/gavel/internal/lib/jsondoc"
	"github.com/gavel/gavel/internal/lib/lists"
)

// ReadChange is like Read. But if the flags gave a diff, that is what the agents review, and every path holds verdicts.
func ReadChange(files importer.Options, paths []string, change *changeset.Set) (*importer.Review, error) {
	if change.Changes == nil {
		review, err := Read(files, paths)
		if err == nil && change.Asked() {
			review.Implied = events.Settings{Policy: codereview.Name}
		}
		return review, err
	}
	review := &importer.Review{ID: "diff", Implied: events.Settings{Policy: codereview.Name}}
	review.Opened.Context = jsondoc.Object().SetText("diff", change.Text).JSON()
	return withVerdicts(review, files, lists.Filter(paths, func(path string) bool { return path != change.Diff }))
}

// ApplyChange completes a review under code_review. It scopes the review by the diff that the agents are given,
// and asks for a verifier if an agent takes that role and the params do not say otherwise.
// A verifier can let a gate pass, so a locked pipeline gets one only by its own params.
func (o Options) ApplyChange(review *importer.Review, change *changeset.Set) error {
	opened := &review.Opened
	if review.Policy(o.Rules.Settings) != codereview.Name {
		return change.Apply(review, &o.Rules)
	}
	// A context that is no JSON object has no diff.
	context, _ := jsondoc.Parse(opened.Context)
	if text := context.Get("diff").Text(); text != "" && change.Changes == nil && opened.Changes == nil {
		if err := change.SetDiff(text); err != nil {
			return fmt.Errorf("the diff under review: %w", err)
		}
	}
	if !o.Rules.Locked && o.Roster.Serves(o.Pipeline, events.RoleVerifier, "") {
		opened.Params = importer.Overlay([]byte(`{"verify":true}`), changeset.RawParams(opened.Settings, o.Rules.Settings))
	}
	return change.Apply(review, &o.Rules)
}
