package policykit_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/gavel/gavel/aggregate/internal/policykit"
)

func TestFoldNumbers(t *testing.T) {
	for want, byJudge := range map[string]map[string]float64{
		"map[a:0 b:1] <nil>":                                                  {"A": 0, "b": 1, "B": 1},
		"map[] params.x.a is 1.5; lower":                                      {"a": 1.5},
		"map[] params.x.a is -1; lower":                                       {"a": -1},
		"map[] params.x.a is NaN; lower":                                      {"a": math.NaN()},
		`map[] params.x names "b" twice, since case does not count; keep one`: {"B": 0.5, "b": 1},
	} {
		if got := fmt.Sprint(policykit.FoldNumbers("params.x", byJudge, 1, "lower")); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
