package merge

import (
	"fmt"
	"slices"
	"testing"
)

func TestRemedies(t *testing.T) {
	findings := []Item{
		{Judge: "a", Title: "Thumbnails are rebuilt on each view because nothing is cached"},
		{Judge: "b", Title: "Upload links never expire"},
	}
	suggestions := []Item{
		{Judge: "a", Title: "Add a cache"},
		{Judge: "c", Title: "Expire upload links after an hour"},
		{Judge: "c", Title: "Show thumbnails in the search results"},
		{Judge: "b", Title: "Offer a dark theme"},
		{Judge: "b", Title: "Scan each upload for viruses in a sandbox"},
	}
	want := []int{0, 1, -1, -1, -1}
	if got := Latest.Remedies(findings, suggestions); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	for i := range 2 * maxBlock {
		findings = append(findings, Item{Judge: "d", Title: fmt.Sprintf("Invoice %d is rounded twice", i)})
	}
	if got := Latest.Remedies(findings, suggestions[:2]); !slices.Equal(got, want[:2]) {
		t.Errorf("among many findings: got %v, want %v", got, want[:2])
	}
}

func TestADefectAndItsMissingTestAreTwoPoints(t *testing.T) {
	got := Latest.Group([]Item{
		{Judge: "a", Title: "Refund rounding has no test"},
		{Judge: "b", Title: "Refund rounding loses a cent on split payments"},
		{Judge: "c", Title: "Refund rounding is untested"},
	})
	if len(got) != 2 || !slices.Equal(got[1], []int{1}) {
		t.Errorf("got %v, want the defect on its own", got)
	}
}
