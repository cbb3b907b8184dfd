package retry_test

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cenkalti/backoff/v7"

	"github.com/gavel/gavel/internal/lib/retry"
)

var errBusy = errors.New("busy")

func TestPausesDoubleUpToTheLongestAndHaveNoTimeLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var hours []float64
		began := time.Now()
		err := retry.Do(t.Context(), retry.Doubling(time.Hour, 3*time.Hour), func() error {
			hours = append(hours, time.Since(began).Hours())
			return errBusy
		}, backoff.WithMaxTries(5))
		if !slices.Equal(hours, []float64{0, 1, 3, 6, 9}) || err.Error() != "busy" {
			t.Errorf("tried after %v hours, and got %v", hours, err)
		}
	})
}

func TestAPermanentErrorComesBackAsItIs(t *testing.T) {
	err := retry.Do(t.Context(), retry.Every(time.Hour), func() error { return backoff.Permanent(errBusy) })
	if !errors.Is(err, errBusy) || err.Error() != "busy" {
		t.Errorf("got %v", err)
	}
}

func TestSleepEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := retry.Sleep(ctx, time.Hour); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestAfterReadsSecondsOrADate(t *testing.T) {
	for value, want := range map[string]time.Duration{"7": 7 * time.Second, "0.5": time.Second / 2, "-3": 0, "Mon, 02 Jan 2006 15:04:05 GMT": 0} {
		if got, stated := retry.After(http.Header{"Retry-After": {value}}); got != want || !stated {
			t.Errorf("%q: got %v, %v", value, got, stated)
		}
	}
	for _, value := range []string{"", "soon", "99999999999999999999"} {
		if got, stated := retry.After(http.Header{"Retry-After": {value}}); got != 0 || stated {
			t.Errorf("%q: got %v, %v", value, got, stated)
		}
	}
	tomorrow := time.Now().Add(24 * time.Hour).UTC().Format(http.TimeFormat)
	if got, _ := retry.After(http.Header{"Retry-After": {tomorrow}}); got.Round(time.Hour) != 24*time.Hour {
		t.Errorf("%q: got %v", tomorrow, got)
	}
}

func TestWhileStopsAtAnErrorThatIsNotTransient(t *testing.T) {
	errs := []error{errBusy, errBusy, errors.ErrUnsupported, nil}
	tries := 0
	err := retry.While(t.Context(), func(err error) bool { return errors.Is(err, errBusy) }, retry.Every(0), func() error {
		tries++
		return errs[tries-1]
	})
	if !errors.Is(err, errors.ErrUnsupported) || tries != 3 {
		t.Errorf("got %v after %d tries", err, tries)
	}
}
