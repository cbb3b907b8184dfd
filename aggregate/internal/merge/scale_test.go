package merge

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// planted has every judge make every point: item i makes point i%points, in most of that point's own words and some
// words that all points use.
func planted(judges, points int) []Item {
	rng := rand.New(rand.NewPCG(1, 2))
	word := func(n int) string {
		const letters = "bcdfhjkmpqvwxz"
		var w []byte
		for n += 3000; n > 0; n /= len(letters) {
			w = append(w, letters[n%len(letters)])
		}
		return string(w) + "o"
	}
	var items []Item
	for judge := range judges {
		for point := range points {
			var words []string
			for _, n := range rng.Perm(10)[:8] {
				words = append(words, word(100+10*point+n), word(rng.IntN(100)))
			}
			items = append(items, Item{Judge: fmt.Sprint(judge), Title: strings.Join(words, " ")})
		}
	}
	return items
}

// scanned is one scanner's message at n places.
func scanned(judge string, n, shift int) []Item {
	items := make([]Item, n)
	for i := range items {
		items[i] = Item{Judge: judge, Title: "Error is not checked", Path: fmt.Sprintf("f%d.go", i/50), Line: 1 + i%50*20 + shift}
	}
	return items
}

func TestLargeReviews(t *testing.T) {
	tests := map[string]struct {
		items  []Item
		points int
	}{
		"many points":  {planted(5, 400), 400},
		"many judges":  {planted(100, 20), 20},
		"identical":    {slices.Repeat(panel[:1], 5000), 1},
		"two scanners": {append(scanned("a", 1000, 0), scanned("b", 1000, 1)...), 1000},
	}
	for name, tt := range tests {
		groups := Latest.Group(tt.items)
		if len(groups) != tt.points {
			t.Errorf("%s: %d groups, want %d", name, len(groups), tt.points)
		}
		for _, g := range groups {
			if slices.ContainsFunc(g, func(i int) bool { return i%tt.points != g[0]%tt.points }) {
				t.Fatalf("%s: group %v mixes points", name, g)
			}
		}
	}
}

func TestLargeRevisions(t *testing.T) {
	reworded := planted(2, 1000)
	for name, lists := range map[string][2][]Item{
		"reworded": {reworded[:1000], reworded[1000:]},
		"moved":    {scanned("a", 1000, 0), scanned("a", 1000, 300)},
	} {
		for i, got := range Latest.Match(lists[0], lists[1]) {
			if got != i {
				t.Fatalf("%s: %d matches %d", name, i, got)
			}
		}
	}
}

func BenchmarkGroup(b *testing.B) {
	for _, bench := range []struct {
		name  string
		items []Item
	}{
		{"panel", panel},
		{"2000", planted(10, 200)},
		{"100000", planted(100, 1000)},
		{"100000-identical", slices.Repeat(panel[:1], 100_000)},
		{"100000-places", scanned("a", 100_000, 0)},
		{"500KB-titles", said(strings.Repeat("a queue ", 62_500), strings.Repeat("no bound ", 55_555))},
	} {
		b.Run(bench.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				Latest.Group(bench.items)
			}
		})
	}
}

func BenchmarkMatch(b *testing.B) {
	for _, n := range []int{5, 1000, 50_000} {
		items := planted(2, n)
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				Latest.Match(items[:n], items[n:])
			}
		})
	}
}
