package main

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gavel/gavel/internal/lib/lists"
)

// figure is one measurement. Its name ends in its unit.
type figure struct {
	name  string
	value float64
}

type figures []figure

// medians returns the median of each figure over the runs. For a ratio, that is the median of the ratios, not a ratio of medians.
func medians(runs []figures) figures {
	all := slices.Clone(runs[0])
	for i := range all {
		values := lists.Map(runs, func(run figures) float64 { return run[i].value })
		all[i].value = quantile(values, 0.5)
	}
	return all
}

// quantile sorts the values, and takes the nearest rank.
func quantile(values []float64, q float64) float64 {
	slices.Sort(values)
	return values[max(int(math.Ceil(q*float64(len(values))))-1, 0)]
}

// delays gives the median, the 99th percentile and the worst of some milliseconds.
func delays(name string, values []float64) figures {
	return figures{{name + "_p50_ms", quantile(values, 0.5)}, {name + "_p99_ms", quantile(values, 0.99)}, {name + "_max_ms", quantile(values, 1)}}
}

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

func perSecond(count int, d time.Duration) float64 { return float64(count) / d.Seconds() }

func microsecondsEach(count int, d time.Duration) float64 {
	return float64(d.Microseconds()) / float64(count)
}

func (f figure) number() string {
	if f.value >= 100 {
		return strconv.FormatFloat(f.value, 'f', 0, 64)
	}
	return strconv.FormatFloat(f.value, 'f', 2, 64)
}

func (fs figures) json() string {
	members := lists.Map(fs, func(f figure) string { return strconv.Quote(f.name) + ":" + f.number() })
	return "{" + strings.Join(members, ",") + "}"
}

func (fs figures) text() string {
	var out strings.Builder
	for _, f := range fs {
		fmt.Fprintf(&out, "%10s  %s\n", f.number(), strings.ReplaceAll(f.name, "_", " "))
	}
	return out.String()
}
