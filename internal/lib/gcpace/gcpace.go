// Package gcpace fits the garbage collector's pace to the size of the heap.
package gcpace

import (
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
)

// leastGrowth is how many bytes may be allocated between two collections, unless the live heap is tiny.
const leastGrowth = 256 << 20

// Keep lets the heap grow between collections by 256 MiB, or by half if that is more, in place of Go's usual 100%.
// A worker that drains a backlog keeps little and allocates much, and would otherwise spend a quarter of its time
// collecting. One with many reviews open would otherwise take twice the memory that it needs.
//
// It does nothing if GOGC is set, and GOMEMLIMIT still holds. It acts on the whole process, so only main should call it.
func Keep() { start(math.MaxInt) }

// Restrain is like Keep, but never lets the heap grow by more than Go would. It is for a command that
// usually needs little memory, and now and then holds a large file.
func Restrain() { start(100) }

var once sync.Once

func start(most int) {
	if os.Getenv("GOGC") == "" {
		once.Do(func() { adjust(most) })
	}
}

// adjust sets the pace. It attaches itself to an unreachable object, so that it runs again after the next collection.
func adjust(most int) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(min(percent(live[0].Value.Uint64()), most))
	runtime.AddCleanup(new(*byte), adjust, most)
}

func percent(live uint64) int {
	// Cap the percentage. Go applies it to stacks and globals too, so with a tiny heap a huge one would allow far more growth than intended.
	const fewest, most = 50, 800
	return int(min(max(fewest, 100*leastGrowth/max(live, 1)), most))
}
