package parallel

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"testing"
)

func TestMapKeepsTheOrderOfTheKeys(t *testing.T) {
	// Each call waits for the next one, so they end in reverse order.
	ended := []chan struct{}{make(chan struct{}), make(chan struct{}), make(chan struct{}), make(chan struct{})}
	close(ended[3])
	got, err := Map(t.Context(), 3, []int{0, 1, 2}, func(_ context.Context, key int) (int, error) {
		<-ended[key+1]
		close(ended[key])
		return 10 * key, nil
	})
	if err != nil || !slices.Equal(got, []int{0, 10, 20}) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestTheFirstErrorCancelsTheOtherCallsAndIsReturned(t *testing.T) {
	broken := errors.New("broken")
	err := Do(t.Context(), 2, []error{nil, broken}, func(ctx context.Context, failure error) error {
		if failure != nil {
			return failure
		}
		<-ctx.Done()
		return ctx.Err()
	})
	if !errors.Is(err, broken) {
		t.Errorf("got %v", err)
	}
}

func TestEachCallsEveryIndexOnce(t *testing.T) {
	for _, goroutines := range []int{0, 1, 4} {
		for _, count := range []int{0, 1, 100} {
			calls := make([]atomic.Int32, count)
			Each(goroutines, count, func(i int) { calls[i].Add(1) })
			for i := range calls {
				if n := calls[i].Load(); n != 1 {
					t.Errorf("%d goroutines called index %d of %d %d times", goroutines, i, count, n)
				}
			}
		}
	}
}
