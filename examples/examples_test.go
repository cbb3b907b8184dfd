package examples_test

import (
	"slices"
	"testing"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/aggregate/builtin"
	"github.com/gavel/gavel/examples"
	"github.com/gavel/gavel/internal/ingest/brokerless"
	"github.com/gavel/gavel/internal/ingest/importer"
)

func TestExamplesDecideAsTheReadmeSays(t *testing.T) {
	want := map[string][]string{
		"code_review": {"changes_requested fail"},
		"panel":       {"needs_revision fail"},
		"triage":      {"routed pass"},
		"synthesis":   {"conditional_approval pass"},
		"arbitration": {"selected pass"},
		"vote":        {"decided pass", "decided fail"},
	}
	driver := brokerless.Driver{Engine: aggregate.New(builtin.Policies()...)}
	files := importer.Options{FS: examples.FS, Warn: func(message string) { t.Error(message) }}
	for _, policy := range builtin.Policies() {
		name := policy.Describe().Name
		var got []string
		for review, err := range files.Reviews(name) {
			if err != nil {
				t.Fatal(err)
			}
			result, err := driver.Decide(review)
			if err != nil {
				t.Fatal(err)
			}
			if result.Decision.Policy != name || len(result.Late) > 0 {
				t.Errorf("%s: decided by %s, late: %v", name, result.Decision.Policy, result.Late)
			}
			got = append(got, result.Decision.Outcome+" "+string(result.Decision.Gate))
		}
		if !slices.Equal(got, want[name]) {
			t.Errorf("%s: got %q, want %q", name, got, want[name])
		}
	}
}
