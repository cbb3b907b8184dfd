package demo

import (
	"fmt"
	"math/rand/v2"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/gavel/gavel/events"
)

// change is a made-up pull request. Two judges see its flaw, each in their own words, and a third has a nit.
type change struct {
	title, path   string
	flaw, again   string
	why, fix, nit string
}

var changes = []change{
	{"Add password reset by email", "auth/reset.go", "Reset tokens never expire", "The reset token has no expiry",
		"A link in an old mailbox would still take over the account.", "Expire them after an hour, and on first use", "The email's text belongs in a template"},
	{"Retry failed webhooks", "hooks/retry.go", "Retries have no backoff or limit", "The retry loop lacks backoff and a limit",
		"A receiver that is down would be called in a tight loop.", "Back off with jitter, and stop after a day", "The constant maxWait is unused"},
	{"Export invoices as CSV", "billing/export.go", "The export loads every invoice into memory", "All invoices are loaded into memory for the export",
		"The largest account has two million of them.", "Stream the rows from a cursor", "Column names mix snake case and camel case"},
	{"Search orders by customer", "orders/search.go", "The search term is concatenated into the SQL query", "SQL query is built by concatenating the search term",
		"A quote in a name changes the query.", "Pass it as a parameter", "The function search is 140 lines long"},
	{"Resize avatars on upload", "media/avatar.go", "Uploaded images have no size limit", "No limit on the size of an uploaded image",
		"One large file can use up the worker's memory.", "Check the dimensions before decoding", "A comment still mentions thumbnails"},
	{"Move sessions to Redis", "auth/session.go", "Session ids are written to the log", "The log contains session ids",
		"Anyone who reads the logs can sign in as a user.", "Log a hash of the id", "The package has two files named for sessions"},
}

const pullRequests = "pull-requests"

// pullRequests opens one of each change at once, and then one every few seconds.
func (p player) pullRequests() error {
	for n := 0; ; n++ {
		p.group.Go(func() error { return p.pullRequest(n) })
		if n < len(changes)-1 {
			continue
		}
		if err := p.pause(9); err != nil {
			return err
		}
	}
}

// pullRequest plays a pull request whose first attempt is rejected. It is then left, or overridden, or pushed again with a finding dismissed.
func (p player) pullRequest(n int) error {
	c := changes[n%len(changes)]
	id := fmt.Sprint("acme/api#", 413+n)
	first := id + "/1"
	if err := p.attempt(c, first, "", n%5 == 3); err != nil {
		return unlessRefused(err)
	}
	switch n % 4 {
	case 0:
		return nil
	case 1:
		return unlessRefused(p.Override(p.ctx, pullRequests, first, events.Override{Gate: events.GatePass, By: "on-call", Reason: "It is behind a flag that is off; the fix follows tomorrow."}))
	}
	err := p.Dismiss(p.ctx, pullRequests, first, events.Dismissal{Finding: events.Point{Title: c.nit}, By: "maintainer", Reason: "Out of scope for this change."})
	if err == nil {
		err = p.attempt(c, id+"/2", first, false)
	}
	return unlessRefused(err)
}

// attempt plays one attempt, and returns once every judge has answered. If slow is set, one judge answers after the deadline.
func (p player) attempt(c change, review, supersedes string, slow bool) error {
	const timeout = 12
	err := p.Open(p.ctx, pullRequests, review, events.Opened{
		Title: c.title, Supersedes: supersedes, Revision: fmt.Sprintf("%07x", rand.Uint32()>>4),
		Settings: events.Settings{Judges: []string{"security", "correctness", "tests", "style"}, Timeout: events.Duration(timeout * time.Second)},
	})
	if err != nil {
		return err
	}
	verdicts := []events.Verdict{
		{Judge: "security", Verdict: "approve", Reasoning: "The earlier finding is fixed."},
		{Judge: "correctness", Verdict: "approve", Reasoning: "It does what the description says."},
		{Judge: "tests", Verdict: "approve", Reasoning: "The new cases cover the failure."},
		{Judge: "style", Verdict: "approve", Reasoning: "It reads well, with one nit.", Findings: []events.Finding{{Title: c.nit, Severity: events.Low}}},
	}
	if supersedes == "" {
		copy(verdicts, []events.Verdict{
			{Judge: "security", Verdict: "reject", Reasoning: c.why, Findings: []events.Finding{{Title: c.flaw, Detail: c.why, Severity: events.High, Path: c.path, Line: 40}}},
			{Judge: "correctness", Verdict: "reject", Reasoning: "It works until it meets real traffic.", Findings: []events.Finding{{Title: c.again, Suggestion: c.fix, Severity: events.Medium, Path: c.path, Line: 43}}},
			{Judge: "tests", Verdict: "reject", Reasoning: "Only the happy path is tested.", Findings: []events.Finding{{Title: "No test covers the failure path", Severity: events.Medium}}},
		})
	}
	var judges errgroup.Group
	for i, verdict := range verdicts {
		after := 1 + 6*rand.Float64()
		verdict.Usage = spent(6000+rand.Int64N(9000), 3, after)
		if slow && i == 2 {
			after += timeout
		}
		judges.Go(func() error { return p.vote(after, pullRequests, review, verdict) })
	}
	return judges.Wait()
}
