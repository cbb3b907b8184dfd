package main

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"

	"github.com/gavel/gavel/events"
)

var judges = []string{"Pragmatist", "Purist", "Innovator", "Skeptic", "Optimizer"}

// A problem has several wordings, so that judges who agree do not repeat each other.
var problems = []struct {
	category string
	wordings []string
	fixes    []string
}{
	{"security", []string{"The %s accepts tokens that never expire", "Tokens in the %s have no expiry", "No lifetime is set on %s tokens"}, []string{"Expire the %s tokens after an hour", "Give each token of the %s a short lifetime"}},
	{"security", []string{"User input reaches the %s query unescaped", "The %s query is built from raw input", "SQL injection is possible through the %s"}, []string{"Bind the parameters of the %s query", "Use a prepared statement in the %s"}},
	{"performance", []string{"The %s runs one query for every row", "N+1 queries slow the %s down", "Each row of the %s costs a database round trip"}, []string{"Load the rows of the %s in one query", "Batch the lookups in the %s"}},
	{"performance", []string{"The %s cache grows without bound", "Nothing evicts entries from the %s cache", "Memory leaks through the %s cache"}, []string{"Cap the %s cache and evict the oldest", "Put a size limit on the cache of the %s"}},
	{"testing", []string{"No test covers a failure of the %s", "The error path of the %s is untested", "Failures in the %s lack test coverage"}, []string{"Add a test in which the %s fails", "Cover the error path of the %s"}},
	{"architecture", []string{"The %s reaches into the storage layer", "Storage details leak into the %s", "The %s is coupled to the database schema"}, []string{"Put an interface between the %s and storage", "Move the storage calls out of the %s"}},
	{"data", []string{"A crash in the %s leaves half a record", "Writes in the %s are not atomic", "The %s can lose data between two writes"}, []string{"Wrap the writes of the %s in a transaction", "Make the %s write both rows atomically"}},
	{"reliability", []string{"The %s retries without any backoff", "Retries from the %s can flood the upstream", "The %s has no limit on retries"}, []string{"Add jittered backoff to the %s", "Bound the retries of the %s"}},
	{"", []string{"Two requests can race in the %s", "The %s updates shared state without a lock", "Concurrent calls corrupt the %s counter"}, []string{"Guard the %s state with a mutex", "Serialise the updates in the %s"}},
	{"", []string{"The %s swallows errors silently", "Errors from the %s are dropped", "Nothing is logged when the %s fails"}, []string{"Return the errors of the %s to the caller", "Log each failure of the %s with its cause"}},
}

var (
	areas    = strings.Fields("billing checkout search invoice session profile export webhook inventory payroll catalogue refund shipping ledger audit tenant quota upload")
	parts    = strings.Fields("handler worker importer scheduler client service gateway resolver adapter pipeline")
	effects  = []string{"Under load this will show within a day.", "It only bites on the second attempt.", "Customers on the largest plan hit it first.", "Staging hides it, as the data there is small.", "The last incident had the same cause.", "It gets worse with every new region."}
	openings = []string{"The design is mostly sound", "I read the change twice", "The scope is about right", "This is close to ready", "The approach is familiar"}
	closings = []string{"but the points below need an owner.", "and what remains is small.", "yet the risks outweigh the gain.", "though the rollout plan is thin."}
	levels   = []events.Level{"", events.Low, events.Medium, events.Medium, events.High}
)

func oneOf[T any](r *rand.Rand, from []T) T { return from[r.IntN(len(from))] }

// approves reports whether a judge approves a review. It is deterministic, so checkDecision can work out the right outcome.
func approves(review, judge int) bool {
	return rand.NewPCG(uint64(review), uint64(judge)+100).Uint64()%10 < 7
}

// verdictOf gives a judge's verdict on a review, the same on every call. A review has six problems, of which each judge finds two.
func verdictOf(review, judge int) *events.Verdict {
	r := rand.New(rand.NewPCG(uint64(review), uint64(judge)))
	v := &events.Verdict{Judge: judges[judge], Verdict: "reject", Reasoning: oneOf(r, openings) + ", " + oneOf(r, closings) + " " + oneOf(r, effects)}
	if approves(review, judge) {
		v.Verdict = "approve"
	}
	for _, n := range r.Perm(6)[:2] {
		shared := rand.New(rand.NewPCG(uint64(review), uint64(n)+200))
		problem, area, part := problems[(review+n)%len(problems)], oneOf(shared, areas), oneOf(shared, parts)
		v.Findings = append(v.Findings, events.Finding{
			Title: fmt.Sprintf(oneOf(r, problem.wordings), area+" "+part), Severity: oneOf(r, levels), Category: problem.category,
			Detail: fmt.Sprintf("Seen on %d of the sampled calls. %s", 2+r.IntN(97), oneOf(r, effects)),
			Path:   area + "/" + part + ".go", Line: 10 + shared.IntN(400) + r.IntN(3),
		})
		v.Suggestions = append(v.Suggestions, events.Finding{Title: fmt.Sprintf(oneOf(r, problem.fixes), area+" "+part)})
	}
	return v
}

const reviewPrefix = "acme/api#"

func reviewID(review int) string { return reviewPrefix + strconv.Itoa(review) }

// checkDecision checks a decision against the panel's rule, worked out here from the votes alone.
func checkDecision(d *events.Decision) error {
	review, err := strconv.Atoi(d.Review[strings.IndexByte(d.Review, '#')+1:])
	if err != nil {
		return fmt.Errorf("a decision on %q, which was never opened", d.Review)
	}
	approvals, sources := 0, 0
	for judge := range judges {
		if approves(review, judge) {
			approvals++
		}
	}
	for _, finding := range d.Findings {
		sources += len(finding.Sources)
	}
	want := []string{"rejected", "rejected", "needs_revision", "needs_revision", "approved", "approved"}[approvals]
	if d.Outcome != want || sources != 2*len(judges) {
		return fmt.Errorf("%s is %s with %d findings behind it; it should be %s with %d", d.Review, d.Outcome, sources, want, 2*len(judges))
	}
	return nil
}
