package lists_test

import (
	"reflect"
	"strconv"
	"testing"

	"github.com/gavel/gavel/internal/lib/lists"
)

func TestOrderIsKeptAndAnEmptyResultIsNil(t *testing.T) {
	odd := func(n int) bool { return n%2 == 1 }
	for name, c := range map[string]struct{ got, want any }{
		"Map":            {lists.Map([]int{3, 1}, strconv.Itoa), []string{"3", "1"}},
		"Map of nothing": {lists.Map([]int{}, strconv.Itoa), []string(nil)},
		"Filter":         {lists.Filter([]int{3, 2, 1}, odd), []int{3, 1}},
		"Filter to none": {lists.Filter([]int{2}, odd), []int(nil)},
		"Count":          {lists.Count([]int{3, 2, 1}, odd), 2},
		"AppendNew":      {lists.AppendNew([]int{2}, 1, 2, 1, 3), []int{2, 1, 3}},
		"SortedKeys":     {lists.SortedKeys(map[string]int{"c": 0, "a": 0}, map[string]int{"b": 0, "a": 0}), []string{"a", "b", "c"}},
	} {
		if !reflect.DeepEqual(c.got, c.want) {
			t.Errorf("%s: got %#v, want %#v", name, c.got, c.want)
		}
	}
}
