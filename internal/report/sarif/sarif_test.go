package sarif

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"math/rand/v2"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	jsonv2 "github.com/go-json-experiment/json"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/ingest/importer"
)

func decision(review string, findings ...events.Point) *events.Decision {
	return &events.Decision{Pipeline: "pr", Review: review, Policy: "panel", Gate: events.GateFail, Findings: findings}
}

func point(path string, line int, sources ...events.Source) events.Point {
	return events.Point{Title: "A [b](1) {0} is wrong", Priority: events.High, Path: path, Line: line, Judges: []string{"a"}, Sources: sources}
}

func encode(t *testing.T, log Log) []byte {
	data, err := jsonv2.Marshal(log)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// accepted checks the rules of GitHub's page "SARIF support for code scanning".
func accepted(t *testing.T, log Log) {
	t.Helper()
	var packed bytes.Buffer
	zip, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	_, _ = zip.Write(encode(t, log))
	if err := zip.Close(); err != nil || len(log.Runs) > 20 || packed.Len() > 10_000_000 {
		t.Errorf("%d runs in %d bytes (%v)", len(log.Runs), packed.Len(), err)
	}
	categories := map[string]bool{}
	for _, r := range log.Runs {
		category := r.AutomationDetails.ID[:strings.LastIndex(r.AutomationDetails.ID, "/")]
		if categories[category] || len(r.Results) > 25_000 {
			t.Errorf("the category %q is repeated, or its %d results are too many", category, len(r.Results))
		}
		categories[category] = true
		for _, result := range r.Results {
			rule := r.Tool.Driver.Rules[result.RuleIndex]
			if rule.ID != result.RuleID || len(rule.ID) > 255 || rule.Help.Text == "" || rule.FullDescription.Text == "" || len(rule.FullDescription.Text) > 1024 {
				t.Fatalf("%+v has the rule %+v", result, rule)
			}
			if len(result.Locations) != 1 || len(result.RelatedLocations) > 100 {
				t.Fatalf("%d and %d locations", len(result.Locations), len(result.RelatedLocations))
			}
			for _, l := range slices.Concat(result.Locations, result.RelatedLocations) {
				uri, err := url.Parse(l.Physical.Artifact.URI)
				if err != nil || uri.Path == "" || uri.Scheme != "" && uri.Scheme != "file" || l.Physical.Region.StartLine < 1 {
					t.Fatalf("the location %+v (%v)", l, err)
				}
			}
		}
	}
}

var uris = map[string]string{
	"":                           ".",
	"https://example.com/a":      ".",
	"./src/a b#1.py":             "src/a%20b%231.py",
	`src\a.cs`:                   "src/a.cs",
	"/work/api/src/a.py":         "src/a.py",
	"file:///work/api/a%20b.py":  "a%20b.py",
	"/work/api-docs/a.py":        "file:///work/api-docs/a.py",
	`C:\build\a.cs`:              "file:///C:/build/a.cs",
	"alpine:3.20 (alpine 3.20)":  "./alpine:3.20%20%28alpine%203.20%29",
	"app/[id]/100%/überblick.ts": "app/%5Bid%5D/100%25/%C3%BCberblick.ts",
}

func TestPathsAreRelativeToTheRepository(t *testing.T) {
	for path, want := range uris {
		log := New([]*events.Decision{decision("1", point(path, 0))}, "/work/api")
		accepted(t, log)
		if got := log.Runs[0].Results[0].Locations[0].Physical.Artifact.URI; got != want {
			t.Errorf("%q is written %q, want %q", path, got, want)
		}
	}
}

func TestAnyNumberOfReviewsIsAccepted(t *testing.T) {
	for reviews, runs := range map[int]int{1: 1, 2: 2, 20: 20, 21: 1, 300: 1} {
		var decisions []*events.Decision
		for i := range reviews {
			decisions = append(decisions, decision(fmt.Sprint("a/", i/2), point("", 0)))
		}
		log := New(decisions, "")
		accepted(t, log)
		if len(log.Runs) != runs || runs*len(log.Runs[0].Results) != reviews {
			t.Errorf("%d reviews gave %d runs, the first with %d results", reviews, len(log.Runs), len(log.Runs[0].Results))
		}
	}
}

func TestTheWorstFindingsAreKeptWithinTheLimits(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for name, c := range map[string]struct{ reviews, letters int }{"many": {26_000, 1}, "long": {3500, 4000}} {
		var decisions []*events.Decision
		for i := range c.reviews {
			noise := make([]byte, c.letters)
			for j := range noise {
				noise[j] = byte('!' + random.IntN(90))
			}
			decisions = append(decisions, decision(fmt.Sprint(i), point("a.go", i, events.Source{Detail: string(noise)})))
		}
		decisions[c.reviews-1].Findings[0].Priority = events.Critical
		log := New(decisions, "")
		accepted(t, log)
		r := log.Runs[0]
		if r.Results[0].Properties.Priority != events.Critical || !strings.HasPrefix(r.Invocations[0].Notifications[0].Message.Text, fmt.Sprint(c.reviews-len(r.Results), " findings")) {
			t.Errorf("%s: it starts with %+v, and says %+v", name, r.Results[0].Properties, r.Invocations)
		}
	}
}

func TestOnlyReportedFindingsAreResults(t *testing.T) {
	d := decision("1")
	for _, standing := range []events.Standing{events.StandingUnconfirmed, events.StandingReported, events.StandingOutOfScope, events.StandingRefuted, events.StandingIgnored} {
		p := point("a.py", 3, events.Source{Judge: "model"}, events.Source{Judge: "lint", Tool: "ruff", Rule: "S608", Path: "a.py", Line: 3, EndLine: 5})
		p.ID = string(standing)
		p.Standing = standing
		d.Findings = append(d.Findings, p)
	}
	results := New([]*events.Decision{d}, "").Runs[0].Results
	if len(results) != 1 || results[0].Properties.ID != "reported" || results[0].RuleID != "S608" || results[0].Locations[0].Physical.Region != (region{3, 5}) {
		t.Errorf("got %+v", results)
	}
}

func TestARoundTripKeepsEachSeverity(t *testing.T) {
	d := decision("1")
	for _, theme := range []string{"security", "correctness"} {
		for _, priority := range []events.Level{events.Critical, events.High, events.Medium, events.Low} {
			p := point("a.py", 3)
			p.Theme = theme
			p.Priority = priority
			d.Findings = append(d.Findings, p)
		}
	}
	files := importer.Options{Stdin: bytes.NewReader(encode(t, New([]*events.Decision{d}, "")))}
	var read []events.Finding
	for review, err := range files.Reviews(importer.Stdin) {
		if err != nil {
			t.Fatal(err)
		}
		read = review.Messages[0].Data.(*events.Verdict).Findings
	}
	if !slices.EqualFunc(read, d.Findings, func(f events.Finding, p events.Point) bool {
		return f.Severity == p.Priority && f.Rule == p.Theme && (f.Category == "security") == (p.Theme == "security")
	}) {
		t.Errorf("got %+v", read)
	}
}

// The SARIF Multitool checks the standard's schema and rules, and GitHub's.
func TestMicrosoftsValidatorFindsNoError(t *testing.T) {
	validator := os.Getenv("SARIF_MULTITOOL")
	if validator == "" && os.Getenv("CI") != "true" {
		t.Skip("set SARIF_MULTITOOL to the program in the npm package @microsoft/sarif-multitool-linux")
	}
	crowded := point("a.go", 1, events.Source{Rule: strings.Repeat("r", 300)})
	crowded.Theme = "security"
	for line := range 200 {
		crowded.Sources = append(crowded.Sources, events.Source{Path: "b.go", Line: line / 2, EndLine: 7})
	}
	awkward := decision("1", crowded)
	for path := range uris {
		awkward.Findings = append(awkward.Findings, point(path, 0))
	}
	undecided := &events.Decision{Review: "2", Policy: "vote", Gate: events.GateNone, Reason: "Nobody voted."}
	good := encode(t, New([]*events.Decision{awkward, undecided, awkward}, "/work/api"))
	validate := func(data []byte) string {
		file := filepath.Join(t.TempDir(), "gavel.sarif")
		if err := os.WriteFile(file, data, 0o600); err != nil {
			t.Fatal(err)
		}
		cmd := exec.CommandContext(t.Context(), validator, "validate", file, "--rule-kind", "Sarif;Gh", "--level", "Error")
		cmd.Env = append(os.Environ(), "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1")
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		return string(out)
	}
	if out := validate(good); strings.Contains(out, ": error ") {
		t.Error(out)
	}
	if out := validate(bytes.ReplaceAll(good, []byte(`"locations"`), []byte(`"relatedLocations2"`))); !strings.Contains(out, ": error ") {
		t.Errorf("the validator passes a broken file:\n%s", out)
	}
}
