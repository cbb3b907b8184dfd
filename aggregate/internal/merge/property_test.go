package merge

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
)

// randomItems draws from few words, judges and places, so that near misses and ties are common.
func randomItems(seed uint64) []Item {
	rng := rand.New(rand.NewPCG(seed, 0))
	words := strings.Fields("cache stale lock race the missing userID token leak 42 null queue retry a.go:7 缓存 ошибка _ é")
	n := 1 + rng.IntN(30)
	if seed%20 == 0 {
		n += 2 * maxBlock
	}
	items := make([]Item, n)
	for i := range items {
		items[i].Judge = fmt.Sprint(rng.IntN(6))
		for range rng.IntN(8) {
			items[i].Title += words[rng.IntN(len(words))] + " "
		}
		if rng.IntN(2) == 0 {
			items[i].Path, items[i].Line = fmt.Sprintf("f%d.go", rng.IntN(2)), 1+rng.IntN(9)
		}
	}
	return items
}

// checkContract asserts what Group and Match promise for any input.
func checkContract(t *testing.T, items []Item) {
	t.Helper()
	var all, lowest []int
	for _, g := range Latest.Group(items) {
		if !slices.IsSorted(g[1:]) {
			t.Fatalf("group %v is out of order", g)
		}
		all, lowest = append(all, g...), append(lowest, slices.Min(g))
		for _, i := range g {
			for _, j := range g {
				if items[i].Judge == items[j].Judge && placeOf(items[i]).differs(placeOf(items[j])) {
					t.Fatalf("one judge's %+v and %+v are merged", items[i], items[j])
				}
			}
		}
	}
	slices.Sort(all)
	if len(all) != len(items) || len(slices.Compact(all)) != len(items) || !slices.IsSorted(lowest) {
		t.Fatalf("%d items gave indexes %v, in groups from %v", len(items), all, lowest)
	}
	for i, j := range Latest.Match(items, items) {
		if j < 0 {
			t.Fatalf("%+v does not match itself", items[i])
		}
	}
}

func TestContract(t *testing.T) {
	for seed := range uint64(200) {
		checkContract(t, randomItems(seed))
	}
}

func TestCallsDoNotAffectEachOther(t *testing.T) {
	const inputs = 40
	run := func(seed int) [][]int {
		items := randomItems(uint64(seed))
		return append(Latest.Group(items), Latest.Match(items[:len(items)/2], items[len(items)/2:]))
	}
	var want [inputs][][]int
	for seed := range want {
		want[seed] = run(seed)
	}
	var wg sync.WaitGroup
	for worker := range uint64(4) {
		wg.Go(func() {
			for _, seed := range rand.New(rand.NewPCG(worker, 0)).Perm(inputs) {
				if got := run(seed); !reflect.DeepEqual(got, want[seed]) {
					t.Errorf("seed %d: got %v, then %v", seed, want[seed], got)
				}
			}
		})
	}
	wg.Wait()
}

func FuzzContract(f *testing.F) {
	for _, p := range slices.Concat(samePoint, differentPoints) {
		f.Add(p[0], p[1], "a.go", 3)
	}
	f.Add("x.go:99999999999999999999", "\xff_URLs", `.\`, -1)
	f.Fuzz(func(t *testing.T, a, b, path string, line int) {
		checkContract(t, []Item{
			{Judge: "a", Title: a}, {Judge: "b", Title: b}, {Judge: "b", Title: a + b, Path: path, Line: line},
			{Judge: "c", Title: b, Detail: a, Category: path, Line: line},
		})
	})
}
