package demo

import (
	"fmt"
	"time"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
)

const releases = "releases"

var releaseJudges = []string{"security", "tests", "docs"}

// releases plays a pipeline whose settings have three versions. Its reviews show its rule passing and failing, and its limit being reached.
func (p player) releases() error {
	if err := p.setUpReleases(); err != nil {
		return err
	}
	for _, release := range []struct {
		version string
		// votes are in the order of releaseJudges. Judges past the end of the list have not voted.
		votes []string
	}{
		{"2.3.0", []string{"approve", "approve", "approve"}},
		{"2.4.0", []string{"reject", "approve", "approve"}},
		{"2.4.1", []string{"approve"}},
		{"2.5.0", nil},
		{"2.5.1", nil},
	} {
		if err := unlessRefused(p.release(release.version, release.votes)); err != nil {
			return err
		}
	}
	return nil
}

func (p player) setUpReleases() error {
	first := aggregate.Pipeline{Settings: events.Settings{Judges: releaseJudges, Timeout: events.Duration(24 * time.Hour)}}
	ruled := first
	ruled.Locked = true
	ruled.Settings.Rule = `"security" in approved && missing == 0`
	limited := ruled
	limited.Limits.OpenReviews = 2
	admin := p.admin
	for version, change := range []struct {
		by       string
		settings aggregate.Pipeline
	}{{"release-team", first}, {"security-team", ruled}, {"platform-team", limited}} {
		admin.By = change.by
		if _, err := admin.SetSettings(p.ctx, releases, change.settings, version); err != nil {
			return fmt.Errorf("the settings of %s: %w", releases, err)
		}
	}
	return nil
}

func (p player) release(version string, votes []string) error {
	if err := p.Open(p.ctx, releases, version, events.Opened{Title: "Release " + version}); err != nil {
		return err
	}
	for i, word := range votes {
		verdict := events.Verdict{Judge: releaseJudges[i], Verdict: word, Usage: spent(9000+2100*int64(i), 3, 6)}
		if word == "reject" {
			verdict.Findings = []events.Finding{{Title: "The image still has the old TLS library", Severity: events.High, Path: "Dockerfile", Line: 1}}
		}
		if err := p.Submit(p.ctx, releases, version, verdict); err != nil {
			return err
		}
	}
	return nil
}

// erasure leaves a tombstone among the pull requests.
func (p player) erasure() error {
	const review = "support-export"
	if err := p.Open(p.ctx, pullRequests, review, events.Opened{Title: "Export a customer's tickets"}); err != nil {
		return err
	}
	_, err := p.Erase(p.ctx, pullRequests, events.Erasure{Review: review, By: "privacy-team", Reason: "The change quoted a customer's record."})
	return err
}
