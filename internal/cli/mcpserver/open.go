package mcpserver

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/ingest/brokerless"
	"github.com/gavel/gavel/internal/ingest/importer"
	"github.com/gavel/gavel/internal/workflow/run"
)

// description holds the inputs shared by the tool that opens a review and the tool that decides one at once.
type description struct {
	Title   string          `json:"title,omitempty"`
	Policy  string          `json:"policy,omitempty" jsonschema:"one of those that the tool's description lists; by default the pipeline's, or else panel"`
	Subject string          `json:"subject,omitempty" jsonschema:"the proposal, diff or task that the judges read"`
	Aims    string          `json:"aims,omitempty" jsonschema:"the project's goals"`
	Items   []item          `json:"items,omitempty" jsonschema:"the suggestions of a triage, or the solutions of an arbitration"`
	Judges  []string        `json:"judges,omitempty" jsonschema:"the seats; leave out for the usual ones"`
	Quorum  int             `json:"quorum,omitempty" jsonschema:"the fewest votes that can decide"`
	Params  json.RawMessage `json:"params,omitempty" jsonschema:"the policy's own settings"`
}

type item struct {
	ID          string          `json:"id"`
	Title       string          `json:"title,omitempty"`
	Description string          `json:"description,omitempty" jsonschema:"all that a judge needs, such as a solution's code"`
	Files       []string        `json:"files,omitempty"`
	Tag         string          `json:"tag,omitempty" jsonschema:"triage: block fails the gate until the item is implemented"`
	Package     json.RawMessage `json:"package,omitempty" jsonschema:"arbitration: the solution's measurements"`
	Validation  string          `json:"validation,omitempty" jsonschema:"arbitration: approved (the default) or blocked"`
	Blockers    []string        `json:"blockers,omitempty"`
}

type openInput struct {
	Review string `json:"review" jsonschema:"a new id"`
	description
	Timeout    string `json:"timeout,omitempty" jsonschema:"how long to take verdicts, such as 30m; a day by default"`
	Supersedes string `json:"supersedes,omitempty" jsonschema:"the id of the attempt that this one revises"`
}

type decideInput struct {
	description
	Verdicts []verdictInput `json:"verdicts"`
}

// review converts a description to an importer.Review, as if it came from a file. It also returns the pipeline's settings.
func (o Options) review(ctx context.Context, id string, d description) (*importer.Review, aggregate.Pipeline, error) {
	rules, err := o.Service.Pipeline(ctx, o.Pipeline)
	if err != nil {
		return nil, rules, err
	}
	var opened events.Opened
	items, err := json.Marshal(d.Items)
	if err == nil {
		err = json.Unmarshal(items, &opened.Items)
	}
	if err != nil {
		return nil, rules, err
	}
	opened.Title = d.Title
	opened.Settings = events.Settings{Policy: events.Fold(d.Policy), Judges: d.Judges, Quorum: d.Quorum, Params: d.Params}
	// Naming the pipeline's own policy changes nothing, so a locked pipeline allows it.
	if rules.Locked && opened.Policy == cmp.Or(events.Fold(rules.Settings.Policy), aggregate.DefaultPolicy) {
		opened.Policy = ""
	}
	opened.Context, err = json.Marshal(struct {
		Subject string `json:"subject,omitempty"`
		Aims    string `json:"aims,omitempty"`
	}{d.Subject, d.Aims})
	return &importer.Review{ID: id, Place: importer.Place{File: "the arguments"}, Opened: opened, Described: true}, rules, err
}

func (o Options) open(ctx context.Context, in openInput) (*reviewResult, error) {
	if err := events.CheckName("review", in.Review); err != nil {
		return nil, err
	}
	if strings.TrimSpace(in.Subject) == "" && len(in.Items) == 0 {
		return nil, errors.New("there is nothing to review; give a subject, or items")
	}
	review, rules, err := o.review(ctx, in.Review, in.description)
	if err != nil {
		return nil, err
	}
	review.Opened.Supersedes = in.Supersedes
	if in.Timeout != "" {
		if err := review.Opened.Timeout.UnmarshalText([]byte(in.Timeout)); err != nil {
			return nil, fmt.Errorf("timeout: %w", err)
		}
	}
	// Send no default settings if the service will supply them: from a locked pipeline, or from the attempt that this one supersedes.
	if rules.Locked || in.Supersedes != "" && !review.StatesSettings() {
		return o.send(ctx, in.Review, events.SenderPipeline, &review.Opened)
	}
	opened, err := run.Options{Engine: o.Engine, Pipeline: o.Pipeline, Rules: rules}.Opened(review)
	if err != nil {
		return nil, err
	}
	if err := o.checkItems(opened); err != nil {
		return nil, err
	}
	return o.send(ctx, in.Review, events.SenderPipeline, &opened)
}

// checkItems refuses a review with no items if its policy needs some. Such a review would be decided as it opens, before any judge answers.
func (o Options) checkItems(opened events.Opened) error {
	if len(opened.Items) > 0 {
		return nil
	}
	trial := o.Engine.Script(aggregate.Key{Pipeline: o.Pipeline, Review: "trial"}, aggregate.Pipeline{}, time.Now())
	if _, err := trial.Send(events.SenderPipeline, &opened); err != nil {
		return err
	}
	if trial.Review().Phase() != aggregate.Open {
		return fmt.Errorf("the %s policy judges items; give them under items", opened.Policy)
	}
	return nil
}

func (o Options) decide(ctx context.Context, in decideInput) (*reviewResult, error) {
	if len(in.Verdicts) == 0 {
		return nil, errors.New("verdicts is empty; give one for each judge")
	}
	review, rules, err := o.review(ctx, "review", in.description)
	if err != nil {
		return nil, err
	}
	for i, given := range in.Verdicts {
		place := importer.Place{File: fmt.Sprintf("verdicts[%d]", i)}
		verdict, err := given.read()
		if err != nil {
			return nil, place.Errorf("%w", err)
		}
		review.Messages = append(review.Messages, importer.Message{Place: place, Sender: verdict.Judge, Data: verdict})
	}
	if len(review.Judges()) < len(in.Verdicts) {
		return nil, errors.New("two verdicts have the same judge, so one would be lost; give each judge its own name")
	}
	result, err := brokerless.Driver{Engine: o.Engine, Pipeline: o.Pipeline, Config: rules, Now: time.Now().UTC()}.Decide(review)
	if err != nil {
		return nil, err
	}
	d := result.Decision
	if len(result.Late) > 0 && d.Gate == events.GatePass {
		return nil, fmt.Errorf("%w; name every judge under judges", errors.Join(result.Late...))
	}
	status := &aggregate.Status{Judges: d.Judges, Decision: d}
	status.Summary = aggregate.Summary{Key: aggregate.Key{Review: d.Review}, Title: d.Title, Policy: d.Policy, Phase: aggregate.Finished, Gate: d.Gate}
	return fullResultOf(status), nil
}
