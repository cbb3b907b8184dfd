package comment

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v7"

	"github.com/gavel/gavel/internal/lib/retry"
)

const (
	attempts = 4
	// longestWait is the longest that a job waits for a rate limit to end. An hourly limit fails the call instead.
	longestWait = 2 * time.Minute
)

// statusError is an answer other than success.
type statusError struct {
	status  int
	message string
	// wait is above 0 for a rate limit.
	wait time.Duration
}

func (e *statusError) Error() string {
	return fmt.Sprintf("the server answered %d (%.300s)", e.status, e.message)
}

// hasStatus reports whether the server answered with this status, and not because of a rate limit.
func hasStatus(err error, status int) bool {
	answer, ok := errors.AsType[*statusError](err)
	return ok && answer.status == status && answer.wait == 0
}

// unlessGone drops the error for a comment that somebody has deleted in the meantime.
func unlessGone(err error) error {
	if hasStatus(err, http.StatusNotFound) {
		return nil
	}
	return err
}

func newStatusError(response *http.Response, body *json.Decoder, now time.Time) *statusError {
	problem := struct {
		Message string          `json:"message"`
		Errors  json.RawMessage `json:"errors"`
	}{Message: http.StatusText(response.StatusCode)}
	_ = body.Decode(&problem) // a proxy answers in HTML
	e := &statusError{status: response.StatusCode, message: strings.TrimSpace(problem.Message + " " + string(problem.Errors))}
	if e.status != http.StatusForbidden && e.status != http.StatusTooManyRequests {
		return e
	}
	after, _ := retry.After(response.Header)
	reset, _ := strconv.ParseInt(response.Header.Get("X-RateLimit-Reset"), 10, 64)
	switch {
	case after > 0:
		e.wait = after
	case response.Header.Get("X-RateLimit-Remaining") == "0":
		e.wait = max(time.Unix(reset, 0).Sub(now), 0) + time.Second
	case e.status == http.StatusTooManyRequests, strings.Contains(strings.ToLower(e.message), "rate limit"):
		e.wait = time.Minute
	}
	return e
}

// retry tries again after a rate limit, a server's error or a lost connection.
// A write that failed may have been stored, so try must start by reading what is there.
func (r *Request) retry(ctx context.Context, try func() error) error {
	doubling := retry.Doubling(time.Second, longestWait)
	var next backoff.ConstantBackOff
	return retry.Do(ctx, r.pauses(&next), func() error {
		err := try()
		if err == nil {
			return nil
		}
		next.Interval = doubling.NextBackOff()
		answer, answered := errors.AsType[*statusError](err)
		_, lost := errors.AsType[*url.Error](err)
		switch {
		case answered && answer.wait > longestWait:
			return backoff.Permanent(fmt.Errorf("%w; the rate limit lasts for another %s, so run the job again then", err, answer.wait.Round(time.Minute)))
		case answered && answer.wait > 0:
			next.Interval = answer.wait
		case !lost && (!answered || answer.status < http.StatusInternalServerError):
			return backoff.Permanent(r.explain(err))
		}
		return cmp.Or(ctx.Err(), fmt.Errorf("%w, %d times; run the job again later", err, attempts))
	}, backoff.WithMaxTries(attempts))
}

// explain adds the remedy if the token is at fault. The servers answer "not found" for a project that a token may not see.
func (r *Request) explain(err error) error {
	denied := hasStatus(err, http.StatusUnauthorized) || hasStatus(err, http.StatusForbidden) || hasStatus(err, http.StatusNotFound)
	switch {
	case denied && r.fork:
		return ErrFork
	case denied:
		return fmt.Errorf("%w; %s", err, r.tokenHelp)
	}
	return err
}
