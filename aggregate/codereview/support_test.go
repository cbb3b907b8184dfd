package codereview

import (
	"slices"
	"testing"
)

// raised is a finding of count judges, who each listed the given number, in a panel where that many reviewers found anything.
func raised(count, listed, reviewers, panel int) support {
	return support{panel: panel, reviewers: reviewers, supporters: slices.Repeat([]supporter{{listed: listed}}, count)}
}

func TestEnough(t *testing.T) {
	measured := func(precisions ...float64) support {
		s := support{panel: 5, reviewers: 5}
		for _, precision := range precisions {
			s.supporters = append(s.supporters, supporter{listed: 9, precision: precision, measured: true})
		}
		return s
	}
	tests := map[string]struct {
		support support
		want    bool
	}{
		"one of two":                        {raised(1, 50, 2, 2), true},
		"one of three":                      {raised(1, 1, 1, 3), false},
		"two of three with long lists":      {raised(2, 500, 3, 3), true},
		"two of five with short lists":      {raised(2, 2, 5, 5), true},
		"two of five with long lists":       {raised(2, 9, 5, 5), false},
		"the only two who found anything":   {raised(2, 9, 2, 5), true},
		"two of twelve":                     {raised(2, 1, 2, 12), false},
		"four of twelve":                    {raised(4, 3, 12, 12), true},
		"four of twelve with long lists":    {raised(4, 9, 12, 12), false},
		"a precise judge alone":             {measured(0.85), true},
		"a fairly precise judge alone":      {measured(0.7), false},
		"two fairly precise judges":         {measured(0.7, 0.7), true},
		"three judges who are mostly wrong": {measured(0.1, 0.1, 0.1), false},
	}
	for name, tt := range tests {
		if got := tt.support.enough(); got != tt.want {
			t.Errorf("%s: enough is %v", name, got)
		}
	}
}

func TestMoreVoicesNeverCountForLess(t *testing.T) {
	for panel := 1; panel <= 100; panel++ {
		for count := 1; count <= panel; count++ {
			s, fewer := raised(count, 1000, panel, panel), raised(count-1, 1000, panel, panel)
			if c := s.confidence(); c < fewer.confidence() || c < 0.01 || c > 0.99 {
				t.Fatalf("%d of %d have confidence %v, and one fewer %v", count, panel, c, fewer.confidence())
			}
			if 2*count >= panel && !s.enough() {
				t.Fatalf("%d of %d are not enough", count, panel)
			}
		}
	}
}
