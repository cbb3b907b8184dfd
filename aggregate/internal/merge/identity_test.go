package merge

import (
	"reflect"
	"slices"
	"testing"
)

func TestAdvisories(t *testing.T) {
	tests := []struct {
		item Item
		want []string
	}{
		{Item{Rule: "CVE-2031-1001-libfoo", Title: "Unlike CVE-2030-7, this is remote"}, []string{"CVE-2031-1001"}},
		{Item{Title: "cve-2031-1001 (ghsa-Q2x7-8rv6-6q7h)", Detail: "See CVE-2030-7"}, []string{"CVE-2031-1001", "GHSA-q2x7-8rv6-6q7h"}},
		{Item{Title: "Old library", Detail: "https://rustsec.org/advisories/RUSTSEC-2031-0007.html"}, []string{"RUSTSEC-2031-0007"}},
		{Item{Title: "GO-2031-0042, PYSEC-2031-9 and RHSA-2031:1200"}, []string{"GO-2031-0042", "PYSEC-2031-9", "RHSA-2031:1200"}},
		{Item{Title: "SNYK-JS-LEFTPAD-1234567; DSA-5000-1; USN-6000-2"}, []string{"DSA-5000-1", "SNYK-JS-LEFTPAD-1234567", "USN-6000-2"}},
		{Item{Rule: "CWE-89", Title: "A go-to on 2031-01-02 in algo-2031-4, with SHA-256 and ISO-8859-1"}, nil},
	}
	for _, tt := range tests {
		if got := tt.item.Advisories(); !slices.Equal(got, tt.want) {
			t.Errorf("%+v names %q, want %q", tt.item, got, tt.want)
		}
	}
}

func TestFactsOverruleWording(t *testing.T) {
	const vulnerable = "Package libfoo 1.2.0 has a known vulnerability"
	scan := func(tool, rule, title, path string, line int) Item {
		return Item{Judge: tool, Tool: tool, Rule: rule, Title: title, Path: path, Line: line}
	}
	tests := map[string]struct {
		items []Item
		want  int
	}{
		"two ids in titles":       {said("libfoo is vulnerable to CVE-2031-1001", "CVE-2031-2417 makes libfoo vulnerable"), 2},
		"ids of two databases":    {said("libfoo is vulnerable: GO-2031-0001", "Vulnerable libfoo (GHSA-q2x7-8rv6-6q7h)"), 2},
		"by way of a third":       {said(vulnerable+" (CVE-2031-1001)", vulnerable, "CVE-2031-2417: "+vulnerable), 2},
		"by way of one with both": {said(vulnerable+": CVE-2031-1", vulnerable+": CVE-2031-1, CVE-2031-2", vulnerable+": CVE-2031-2"), 3},
		"an id and its alias":     {said(vulnerable+": CVE-2031-1001", "CVE-2031-1001 (GHSA-q2x7-8rv6-6q7h): "+vulnerable), 1},
		"two ids in details": {[]Item{
			{Title: vulnerable, Detail: "Rule CVE-2031-1001"}, {Title: vulnerable, Detail: "Rule CVE-2031-2417"},
		}, 2},
		"one id in two packages": {[]Item{
			scan("dep", "CVE-2031-1", "libfoo-core is vulnerable", "go.mod", 1), scan("dep", "CVE-2031-1", "libfoo-core-extra is vulnerable", "go.mod", 1),
		}, 2},
		"two rules of one scanner": {[]Item{scan("lint", "a", "Bad call", "x.go", 1), scan("lint", "b", "Bad call", "x.go", 1)}, 2},
		"two rules of one judge":   {[]Item{{Rule: "a", Title: "Bad call"}, {Rule: "b", Title: "Bad call"}}, 2},
		"a scanner's exact repeat": {[]Item{scan("lint", "a", "Bad call", "x.go", 1), scan("lint", "a", "Bad call", "x.go", 1)}, 1},
		"two runs of one scanner": {[]Item{
			scan("lint", "a", "Error is not checked", "x.go", 1), {Judge: "lint (2)", Tool: "lint", Rule: "a", Title: "Error is not checked", Path: "x.go", Line: 2},
		}, 2},
		"two files": {[]Item{
			{Judge: "a", Title: "This statement is unreachable", Path: "x.js"}, {Judge: "b", Title: "Unreachable statement", Path: "y.py"},
			{Judge: "c", Title: "Unreachable statement found"},
		}, 2},
		"two scanners, far apart": {[]Item{
			scan("one", "a", "This statement is unreachable", "x.go", 1), scan("two", "b", "Unreachable statement", "x.go", 9),
		}, 2},
		"a model that miscounts lines": {[]Item{
			scan("one", "a", "This statement is unreachable", "x.go", 1), {Judge: "b", Title: "Unreachable statement", Path: "x.go", Line: 9},
		}, 1},
		"one sentence about two places": {said("Hard-coded API key in the test fixture", "Hard-coded API key in the production config"), 2},
	}
	for name, tt := range tests {
		if got := partition(tt.items); len(got) != tt.want {
			t.Errorf("%s: got %v, want %d groups", name, got, tt.want)
		}
	}
}

func TestAnotherAdvisoryIsNotTheSameFindingLater(t *testing.T) {
	result := func(rule string) Item {
		return Item{Tool: "dep", Rule: rule, Title: "libfoo is vulnerable", Path: "go.mod", Line: 1}
	}
	got := Latest.Match([]Item{result("CVE-2031-1"), result("CVE-2031-2")}, []Item{result("CVE-2031-3"), result("CVE-2031-2")})
	if want := []int{-1, 1}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
