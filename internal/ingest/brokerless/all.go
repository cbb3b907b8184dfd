package brokerless

import (
	"errors"
	"iter"
	"runtime"

	"github.com/gavel/gavel/internal/ingest/importer"
	"github.com/gavel/gavel/internal/lib/parallel"
)

// errNoReview is the error for an input in which every file was skipped. Without it, such an input would pass.
var errNoReview = errors.New("the input holds no review; give verdicts or review files")

// batchSize is how many reviews are held at a time, to be shared among the processors.
const batchSize = 128

// task holds a review and its result, or the error from reading or deciding it.
type task struct {
	review *importer.Review
	result *Result
	err    error
}

// DecideAll yields the reviews' results in order. An error does not end the sequence, which is never empty.
func (d Driver) DecideAll(reviews iter.Seq2[*importer.Review, error]) iter.Seq2[*Result, error] {
	return func(yield func(*Result, error) bool) {
		var batch []task
		flush := func() bool {
			parallel.Each(runtime.GOMAXPROCS(0), len(batch), func(i int) {
				if t := &batch[i]; t.err == nil {
					t.result, t.err = d.Decide(t.review)
				}
			})
			for _, t := range batch {
				if !yield(t.result, t.err) {
					return false
				}
			}
			batch = nil
			return true
		}
		for review, err := range reviews {
			if len(batch) == batchSize && !flush() {
				return
			}
			batch = append(batch, task{review: review, err: err})
		}
		if len(batch) == 0 {
			batch = []task{{err: errNoReview}}
		}
		flush()
	}
}
