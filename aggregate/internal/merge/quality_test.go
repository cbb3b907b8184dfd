package merge

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"slices"
	"testing"
)

type botFinding struct {
	Tool, Text, Status string
	Golden             []int // the known issues that it matches
}

// pairCounts counts pairs of findings: those merged, those that share a known issue, and those that are both.
type pairCounts struct{ merged, alike, right float64 }

func (c pairCounts) f1() float64        { return 2 * c.right / (c.merged + c.alike) }
func (c pairCounts) precision() float64 { return c.right / c.merged }

// add counts the pairs of one pull request that come from two bots and touch a known issue.
func (c pairCounts) add(findings []botFinding) pairCounts {
	items, group := make([]Item, len(findings)), make([]int, len(findings))
	for i, f := range findings {
		items[i] = Item{Judge: f.Tool, Title: f.Text}
	}
	for n, g := range Latest.Group(items) {
		for _, i := range g {
			group[i] = n
		}
	}
	for i, a := range findings {
		for j, b := range findings[:i] {
			if a.Tool == b.Tool || a.Status == "superseded" || b.Status == "superseded" || len(a.Golden)+len(b.Golden) == 0 {
				continue
			}
			alike := slices.ContainsFunc(a.Golden, func(issue int) bool { return slices.Contains(b.Golden, issue) })
			c.count(group[i] == group[j], alike)
		}
	}
	return c
}

func (c *pairCounts) count(merged, alike bool) {
	if merged {
		c.merged++
	}
	if alike {
		c.alike++
	}
	if merged && alike {
		c.right++
	}
}

// TestQuality measures Group on real review bots' findings. docs/merging.md describes the file.
func TestQuality(t *testing.T) {
	path := os.Getenv("GAVEL_MERGE_DATA")
	if path == "" {
		t.Skip("GAVEL_MERGE_DATA names no file of labelled findings")
	}
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	counts := map[string]pairCounts{}
	for line := range bytes.Lines(data) {
		var pull struct {
			Project  string
			Findings []botFinding
		}
		if err := json.Unmarshal(line, &pull); err != nil {
			t.Fatal(err)
		}
		for _, name := range []string{"all", pull.Project} {
			counts[name] = counts[name].add(pull.Findings)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		t.Logf("%-10s F1 %.3f, precision %.3f", name, counts[name].f1(), counts[name].precision())
	}
	if all := counts["all"]; all.right == 0 || min(all.f1(), all.precision()) < 0.82 {
		t.Error("want F1 and precision of 0.82 or more")
	}
}
