package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/events/wording"
	"github.com/gavel/gavel/internal/ingest/importer"
)

// Parts returns what one seat must judge, split into one context per prompt. It is only for code_review, where findings can be combined.
type Parts func(seat string) []json.RawMessage

// resultUnfinished is the Progress.Result of a judge that did not read every part.
const resultUnfinished = "unfinished"

// judgeParts asks about each part in turn, and sends one verdict. It stops at the first part that is not
// judged. The verdict is then partial, so its findings can fail the gate but the review cannot pass.
func (w *assignment) judgeParts(ctx context.Context) error {
	task := w.task
	parts := w.Parts(task.Judge)
	whole := &events.Verdict{Verdict: "approve"}
	for i, part := range parts {
		task.Context = part
		var verdict *events.Verdict
		err := w.consult(ctx, task, func(reply []byte, _ bool) (err error) {
			verdict, err = readPart(reply)
			return err
		})
		if err == nil && !voted(verdict) {
			err = fault{errors.New(cmp.Or(verdict.Reasoning, "the judge gave no vote"))}
		}
		if (isFault(err) || errors.Is(err, ErrBudget)) && i > 0 {
			whole.Partial = true
			whole.Reasoning = fmt.Sprintf("Only %d of %d parts were judged: %v", i, len(parts), err)
			break
		}
		if err != nil {
			return err
		}
		addPart(whole, verdict)
	}
	err := w.sendVerdict(ctx, whole)
	if whole.Partial {
		w.result = resultUnfinished
	}
	return err
}

// readPart reads the verdict on one part. It validates the verdict as the policy would, because the policy sees only the combined one.
func readPart(reply []byte) (*events.Verdict, error) {
	v, err := importer.ParseVerdict("the reply", reply)
	switch {
	case err != nil:
		return nil, fault{err}
	case v.Verdict == "" && v.Findings == nil:
		return nil, fault{errors.New("the reply has neither a verdict nor findings")}
	case v.Verdict != "" && events.StanceOf(v.Verdict) == events.StanceUnknown:
		return nil, fault{fmt.Errorf("the verdict %.40q is unknown; give approve, concerns or reject", v.Verdict)}
	}
	return v, nil
}

func voted(v *events.Verdict) bool {
	stance := events.StanceOf(v.Verdict)
	return stance != events.StanceFailed && stance != events.StanceAbstains
}

// addPart merges the verdict on one part into the verdict on the whole change.
func addPart(whole, part *events.Verdict) {
	const longestReasoning = 8000
	switch stance := events.StanceOf(part.Verdict); {
	case stance == events.StanceRejects:
		whole.Verdict = "reject"
		part.Findings = rejectionFindings(part)
	case whole.Verdict == "approve" && (stance == events.StanceConcerns || len(part.Findings) > 0):
		whole.Verdict = "concerns"
	}
	for _, f := range part.Findings {
		// A command that reads the files itself repeats its findings for each part.
		if !slices.Contains(whole.Findings, f) {
			whole.Findings = append(whole.Findings, f)
		}
	}
	whole.Suggestions = append(whole.Suggestions, part.Suggestions...)
	whole.Reasoning = wording.ClipBytes(strings.TrimSpace(whole.Reasoning+" "+part.Reasoning), longestReasoning)
	whole.Partial = whole.Partial || part.Partial
	whole.Tool = cmp.Or(whole.Tool, part.Tool)
	whole.Model = cmp.Or(whole.Model, part.Model)
	whole.PromptVersion = cmp.Or(whole.PromptVersion, part.PromptVersion)
}

// rejectionFindings returns a rejected part's findings, changed so that they express the rejection by
// themselves. Otherwise the mild findings of other parts could weaken it.
func rejectionFindings(part *events.Verdict) []events.Finding {
	findings := part.Findings
	if slices.ContainsFunc(findings, func(f events.Finding) bool { return f.Severity == events.High || f.Severity == events.Critical }) {
		return findings
	}
	placed := slices.ContainsFunc(findings, func(f events.Finding) bool { return events.LooksLikeFile(f.Path) })
	for i := range findings {
		findings[i].Severity = cmp.Or(findings[i].Severity, events.High)
	}
	if !placed {
		findings = append(findings, events.Finding{Title: "The judge rejects the change", Detail: part.Reasoning, Severity: events.High})
	}
	return findings
}
