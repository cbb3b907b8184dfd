package changeset

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/aggregate/codereview"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/ingest/diff"
	"github.com/gavel/gavel/internal/ingest/importer"
	"github.com/gavel/gavel/internal/lib/jsondoc"
)

// Apply adds the changes, ignore rules and params to a code_review review. Call it after the other flags are applied. A
// review under another policy is left as it is. pipeline is nil if this user may not read the pipeline's settings.
func (s *Set) Apply(review *importer.Review, pipeline *aggregate.Pipeline) error {
	o := &review.Opened
	rules := cmp.Or(pipeline, &aggregate.Pipeline{})
	if o.Supersedes != "" && !review.StatesSettings() && s.FailOn+s.Scope == "" && s.Ignore == NoIgnoreFile {
		// The attempt will get the earlier one's settings, which are not known here.
		pipeline = nil
	}
	switch policy := importer.StatedPolicy(o.Settings, rules.Settings); {
	case policy == codereview.Name:
	case !s.Asked():
		return nil
	case policy != "":
		return fmt.Errorf("--diff, --base, --scope, --fail-on and --ignore are for the %s policy, and this review's is %s; add --policy %[1]s, or leave them out", codereview.Name, policy)
	case rules.Locked && review.Implied.Policy == codereview.Name:
		// The policy applies already, and the lock would refuse it if it were stated.
	case pipeline != nil:
		o.Policy = codereview.Name
	default:
		// The pipeline is unknown and may be locked. Then it would refuse any policy, so send none, not even one that the files imply.
		review.Implied = events.Settings{}
	}
	if pipeline == nil && o.Params == nil && s.FailOn+s.Scope != "" {
		s.Warn("--fail-on and --scope replace any params that the pipeline has, because this user may not read them")
	}
	if err := s.applyParams(o, rules); err != nil {
		return err
	}
	if s.Changes == nil {
		return nil
	}
	context, _ := jsondoc.Parse(o.Context)
	if (o.AskJudges || rules.Settings.AskJudges) && !context.Has("diff") {
		o.Context = importer.Overlay(jsondoc.Object().SetText("diff", s.Text).JSON(), o.Context)
	}
	return s.applyChanges(o, pipeline == nil || paramsOf(o.Settings, rules.Settings).Verify)
}

// paramsOf reads the params in force. It leaves the reporting of bad ones to the policy.
func paramsOf(review, pipeline events.Settings) codereview.Params {
	var params codereview.Params
	_ = aggregate.ReadFields("params", RawParams(review, pipeline), &params)
	return params
}

// RawParams returns the JSON of the params in force: the review's own if it states any, and else the pipeline's.
func RawParams(review, pipeline events.Settings) json.RawMessage {
	if review.Params == nil && events.Fold(pipeline.Policy) == codereview.Name {
		return pipeline.Params
	}
	return review.Params
}

// addParams merges the members that are set in more into the params in force. A review's params replace its
// pipeline's as a whole, so the pipeline's are copied in first.
func addParams(review *events.Settings, pipeline events.Settings, more codereview.Params) error {
	data, err := json.Marshal(more)
	if err == nil && string(data) != "{}" {
		review.Params = importer.Overlay(RawParams(*review, pipeline), data)
	}
	return err
}

func (s *Set) applyParams(o *events.Opened, rules *aggregate.Pipeline) error {
	more := s.params()
	ignores, err := s.ignores()
	switch {
	case err != nil:
		return err
	case len(ignores) > 0 && rules.Locked:
		s.Warn("the ignore file is not applied, because the pipeline is locked; put its rules in the pipeline's params.ignore")
	case len(ignores) > 0:
		// Read the params strictly. Their ignore rules are about to be encoded again, which would silently drop a misspelt member.
		var stated codereview.Params
		if err := (aggregate.Brief{Settings: events.Settings{Params: RawParams(o.Settings, rules.Settings)}}).ReadParams(&stated); err != nil {
			return err
		}
		more.Ignore = slices.Concat(stated.Ignore, ignores)
	}
	return addParams(&o.Settings, rules.Settings, more)
}

// applyChanges gives the review its own copy of the changes, cut to fit beside the rest of the event.
// Only a verifier reads the code, so without one the code stays out of the log.
func (s *Set) applyChanges(o *events.Opened, withCode bool) error {
	const envelope = 8 << 10
	changes := *s.Changes
	changes.Files = slices.Clone(changes.Files)
	for i := range changes.Files {
		file := &changes.Files[i]
		file.Hunks = slices.Clone(file.Hunks)
		if !withCode {
			diff.DropCode(file)
		}
	}
	o.Changes = nil
	rest, err := o.MarshalJSON()
	if err != nil {
		return err
	}
	widened, err := diff.Fit(&changes, events.MaxEventBytes-envelope-len(rest))
	if widened > 0 && err == nil {
		s.Warn(fmt.Sprintf("the diff is too large to list every hunk, so every line is in scope in %d of its files", widened))
	}
	o.Changes = &changes
	return err
}

// Configure tells the importer to make scanners' paths relative to the root, and to leave out the results that
// are out of scope when a scan has too many. review and pipeline are the settings that are known before the files are read.
func (s *Set) Configure(files *importer.Options, review, pipeline events.Settings) {
	if !s.Asked() && importer.StatedPolicy(review, pipeline) != codereview.Name {
		return
	}
	files.Root = cmp.Or(s.Root(), files.Root)
	if s.Changes != nil {
		files.Keep = inScope(s.Changes, cmp.Or(codereview.Scope(s.Scope), paramsOf(review, pipeline).Scope))
	}
}

// InReview returns a function for importer.Options.Keep that tests whether a finding is in an open review's scope.
func InReview(changes *events.Changes, settings events.Settings) func(events.Finding) bool {
	if changes == nil || settings.Policy != codereview.Name {
		return nil
	}
	return inScope(changes, paramsOf(settings, events.Settings{}).Scope)
}

func inScope(changes *events.Changes, scope codereview.Scope) func(events.Finding) bool {
	index := changes.Index()
	scope = cmp.Or(codereview.Scope(events.Fold(string(scope))), codereview.ScopeHunks)
	return func(f events.Finding) bool { return scope.OutOfScope(index, f) == "" }
}
