package scan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/events/wording"
)

// Run is one execution of one tool.
type Run struct {
	tool, version string
	// named says that the output itself states the tool's name.
	named bool
	// saysFinished says that the output states that the tool succeeded, whatever its exit status.
	saysFinished bool
	// failures are the signs that the tool did not check everything.
	failures []string

	root    string
	keep    func(events.Finding) bool
	results []result
	inScope int
	// dropped counts the findings that were left out to meet the limit.
	dropped tally
}

// result is a finding, and whether it is in scope.
type result struct {
	events.Finding
	inScope bool
}

// Name returns the judge's name: the tool's name if the output states it, and otherwise fallback. A tool that
// the format only implies comes last. That is because a clean run may print just "[]", which implies no tool,
// and it must get the same name as a run with findings.
func (r *Run) Name(fallback string) string {
	if r.named {
		return r.tool
	}
	return cmp.Or(fallback, r.tool, "scanner")
}

// setName records the name that the output gives its tool. Only the first name counts.
func (r *Run) setName(tool string) {
	tool = strings.TrimSpace(tool)
	if tool != "" && !r.named {
		r.tool = tool
		r.named = true
	}
}

// failf records a sign that the tool did not finish.
func (r *Run) failf(format string, args ...any) {
	const longest = 300
	text := strings.Join(strings.Fields(fmt.Sprintf(format, args...)), " ")
	r.failures = append(r.failures, wording.Clip(strings.TrimSuffix(text, "."), longest))
}

// Exited tells the run that its command ended with a status other than 0; problem describes that ending.
// Linters exit with 1 when they have found something. Any other status is a
// failure, and so is 1 with no findings, unless the output says that the tool succeeded.
func (r *Run) Exited(status int, problem error) {
	explained := len(r.results) > 0 && (status == 1 || r.saysFinished)
	if !explained {
		r.failf("%v", problem)
	}
}

// store adds a result. It fails if there are too many findings in scope, because dropping one of those could let the gate pass.
func (r *Run) store(next result) error {
	if next.inScope {
		r.inScope++
	}
	if r.inScope > events.MaxFindings && r.keep != nil {
		return fmt.Errorf("the scan has more than %d findings in scope, which is the limit for a judge; scan less at a time, or raise the tool's threshold", events.MaxFindings)
	}
	if r.inScope > events.MaxFindings {
		return fmt.Errorf("the scan has more than %d findings, which is the limit for a judge; scan less at a time, raise the tool's threshold, or use the code_review policy with --diff", events.MaxFindings)
	}
	r.results = append(r.results, next)
	// Trimming at twice the limit bounds the memory, and keeps the time linear.
	if len(r.results) == 2*events.MaxFindings {
		r.trim(events.MaxFindings)
	}
	return nil
}

// trim leaves out findings that are out of scope, the least severe first, until at most limit remain.
func (r *Run) trim(limit int) {
	excess := len(r.results) - limit
	for rank := range r.dropped {
		r.results = slices.DeleteFunc(r.results, func(result result) bool {
			if excess <= 0 || result.inScope || result.Severity.Rank() != rank {
				return false
			}
			excess--
			r.dropped[rank]++
			return true
		})
	}
}

// tally counts findings by the rank of their severity.
type tally [5]int

// String lists the counts, worst first, as in "2 high, 1 low".
func (t tally) String() string {
	var counts []string
	for _, level := range []events.Level{events.Critical, events.High, events.Medium, events.Low} {
		if count := t[level.Rank()]; count > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", count, level))
		}
	}
	return strings.Join(counts, ", ")
}
