package review

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/gavel/gavel/aggregate/codereview"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/events/wording"
	"github.com/gavel/gavel/internal/config"
	"github.com/gavel/gavel/internal/config/preset"
	"github.com/gavel/gavel/internal/ingest/changeset"
	"github.com/gavel/gavel/internal/ingest/diff"
	"github.com/gavel/gavel/internal/ingest/importer"
	"github.com/gavel/gavel/internal/workflow/run"
)

const maxParts = 100

// ErrNotJudged says that too little of the change was judged for it to pass.
var ErrNotJudged = errors.New("there is no decision")

// Options say what to review, and who judges.
type Options struct {
	Run        run.Options
	Repository diff.Repository
	// Base is the branch that the change will be merged into, or empty for the default branch. Staged compares with HEAD instead.
	Base   string
	Staged bool
	// Paths, from the working directory, limit the review.
	Paths    []string
	Settings config.Review
	// Gate holds the flags of the policy.
	Gate changeset.Options
	// Note is told what is left out, before any judge starts.
	Note func(string)
}

func (o Options) subject() string {
	if o.Staged {
		return "staged changes"
	}
	return "changes against " + o.Base
}

// Decide has the change judged, and returns the decision.
func (o Options) Decide(ctx context.Context) (*events.Decision, error) {
	if cmp.Or(o.Run.Rules.Settings.Policy, codereview.Name) != codereview.Name {
		return nil, fmt.Errorf("the pipeline %s is not a code_review pipeline; name one that is with --pipeline", o.Run.Pipeline)
	}
	var err error
	if _, unborn := o.Repository.Unborn(ctx); o.Staged || unborn && o.Base == "" {
		o.Base = "HEAD"
	} else if o.Base == "" {
		if o.Base, err = o.Repository.DefaultBranch(ctx); err != nil {
			return nil, err
		}
	}
	c, err := o.readChange(ctx)
	if err != nil {
		return nil, err
	}
	review := &importer.Review{ID: "review", Implied: events.Settings{Policy: codereview.Name}}
	readers, linters, err := o.seats(review)
	if err != nil {
		return nil, err
	}
	if len(readers) == 0 {
		c.keepLinted(linters)
	}
	for _, note := range c.leftOut.Notes("Not judged") {
		o.Note(note)
	}
	if len(c.listings) == 0 {
		return nil, fmt.Errorf("%w: every changed file was left out; see the notes above", ErrNotJudged)
	}
	if err := c.checkStaged(ctx, linters); err != nil {
		return nil, err
	}
	if len(readers) > 0 {
		if o.Run.Parts, err = o.prompts(ctx, c, readers); err != nil {
			return nil, err
		}
	}
	// The title is in every format of the report, so none of them hides that files were left out.
	review.Opened.Title = wording.Count(len(c.listings), "file") + " of the " + o.subject()
	if n := c.leftOut.Count(); n > 0 {
		review.Opened.Title += fmt.Sprintf(" (%d more not judged)", n)
	}
	if err := o.scope(ctx, c, review); err != nil {
		return nil, err
	}
	decision, err := o.Run.Decide(ctx, review)
	if err != nil {
		return nil, err
	}
	return decision, c.checkCovered(decision, o.Run)
}

// checkCovered refuses a pass if there is a file that no voting judge has read. A custom quorum can cause that, as a linter with nothing to read approves.
func (c *change) checkCovered(decision *events.Decision, agents run.Options) error {
	if decision.Gate != events.GatePass {
		return nil
	}
	var linters []preset.Preset
	for _, judge := range decision.Judges {
		linter := agents.Roster.Linter(agents.Pipeline, judge.Judge)
		switch {
		case judge.Status != events.Counted:
		case linter.IsLinter():
			linters = append(linters, linter)
		default:
			return nil
		}
	}
	for _, l := range c.listings {
		if !linted(linters, l.Path) {
			return fmt.Errorf("%w: no judge that reads %s has voted; see the failures above", ErrNotJudged, l.Path)
		}
	}
	return nil
}

// seats returns the seats whose judges are shown the change, and the linters, which read the files themselves.
func (o Options) seats(review *importer.Review) (readers []string, linters []preset.Preset, err error) {
	opened, err := o.Run.Opened(review)
	if err != nil {
		return nil, nil, err
	}
	seats := opened.Judges
	if len(seats) == 0 {
		seats = o.Run.Roster.Seats(o.Run.Pipeline)
		seats = seats[:min(len(seats), opened.Size)]
	}
	if len(seats) == 0 {
		return nil, nil, errors.New("the configuration has no agent that is a judge; add one, or run `gavel init --force`")
	}
	for _, seat := range seats {
		if linter := o.Run.Roster.Linter(o.Run.Pipeline, seat); linter.IsLinter() {
			linters = append(linters, linter)
		} else {
			readers = append(readers, seat)
		}
	}
	return readers, linters, nil
}

func linted(linters []preset.Preset, file string) bool {
	return slices.ContainsFunc(linters, func(p preset.Preset) bool { return p.Lints(file) })
}

// keepLinted leaves out the files that none of the linters reads.
func (c *change) keepLinted(linters []preset.Preset) {
	var kept []diff.Listing
	for _, l := range c.listings {
		if linted(linters, l.Path) {
			kept = append(kept, l)
		} else {
			c.leftOut.Add(unread, l.Path)
		}
	}
	c.listings = kept
}

// checkStaged refuses a file whose staged content a linter would not see, because linters read the work tree.
func (c *change) checkStaged(ctx context.Context, linters []preset.Preset) error {
	if !c.Staged {
		return nil
	}
	unstaged, err := c.Unstaged(ctx)
	for _, l := range c.listings {
		if unstaged[l.Path] && linted(linters, l.Path) {
			return fmt.Errorf("%s has edits that are not staged, and a linter would read those; stage them, or use `git stash --keep-index`", l.Path)
		}
	}
	return err
}

// prompts returns what each seat is shown. The code goes straight to the judges, so the size of an event does not limit it.
func (o Options) prompts(ctx context.Context, c *change, readers []string) (func(string) []json.RawMessage, error) {
	limit := o.Settings.PromptBytes()
	parts := split(c.listings, limit)
	if len(parts) > maxParts {
		return nil, fmt.Errorf("the change would take %d prompts for each judge, and the limit is %d; name fewer paths, or raise review.part_bytes", len(parts), maxParts)
	}
	if len(parts) > 1 {
		o.Note(fmt.Sprintf("The change is judged in %d parts.", len(parts)))
	}
	name, guidelines := c.guidelines(ctx)
	if most := limit / 4; len(guidelines) > most {
		guidelines = wording.ClipBytes(guidelines, most)
		o.Note(fmt.Sprintf("Judges get only the first %d bytes of %s.", most, name))
	}
	return func(seat string) []json.RawMessage {
		return contexts(parts, guidelines, max(slices.Index(readers, seat), 0))
	}, nil
}

// scope gives the review its changed lines, and the ignore file as the base has it.
func (o Options) scope(ctx context.Context, c *change, review *importer.Review) error {
	o.Gate.CI = true
	o.Gate.CIBase = o.Base
	set, err := changeset.Load(ctx, o.Gate)
	if err != nil {
		return err
	}
	set.Changes = diff.Anchor(c.scope, c.Root)
	set.Changes.Root = c.Root
	o.Run.Rules.Settings.Policy = codereview.Name
	return o.Run.ApplyChange(review, set)
}
