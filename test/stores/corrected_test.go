package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/broker/natstest"
)

// The same events give other results today. So the stores' test passes only because old reviews keep their rules.
func TestTodaysRulesCorrectTheFirstRelease(t *testing.T) {
	was, s, ctx := released(t, "testdata/rules-1"), start(t, t.TempDir()), natstest.Context(t)
	natstest.Must(0, play(ctx, s.Client, s.Reader.Show))(t)
	for review, want := range map[string][2]string{
		"unsafe":      {"pass", "fail"},
		"errors":      {"pass", "none"},
		"night/whole": {"pass", "fail"},
		"lone-block":  {"pass high×1", "fail high×1"},
		"all-low":     {"fail critical×2", "fail high×2"},
		"cves":        {"fail critical×2 medium×1", "fail critical×1 critical×1"},
		"issues":      {"pass", "pass critical×1"},
		"unread":      {"pass", "fail"},
		"spellings":   {"pass", "fail"},
		"key/2":       {"fail", "fail critical×1"},
	} {
		is := natstest.Must(s.Client.WaitStanding(ctx, pipe, review))(t).Decision
		if got := [2]string{gist(was[review]), gist(is)}; got != want || is.RulesVersion != aggregate.RulesVersion {
			t.Errorf("%s was %q and is %q under rules %d, want %q", review, got[0], got[1], is.RulesVersion, want)
		}
	}
}

// gist is the gate, and for each finding its priority and number of sources.
func gist(d *events.Decision) string {
	parts := []string{string(d.Gate)}
	for _, finding := range d.Findings {
		parts = append(parts, fmt.Sprintf("%s×%d", finding.Priority, len(finding.Sources)))
	}
	return strings.Join(parts, " ")
}
