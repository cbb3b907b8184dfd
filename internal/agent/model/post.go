package model

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/cenkalti/backoff/v7"

	"github.com/gavel/gavel/internal/lib/retry"
)

const (
	// maxReplyBytes is far above any reply that fits max_tokens, and stops a wrong base URL from filling the memory.
	maxReplyBytes = 32 << 20

	firstPause   = 500 * time.Millisecond
	longestPause = 8 * time.Second
	// jitter randomises the pauses, so that judges that hit a rate limit together do not all retry together.
	jitter = 0.25

	azureKeyHeader = "Api-Key"
	mostRedirects  = 10
)

// client removes Azure's key header on a redirect to another host. net/http does that by itself for Authorization, but not for this one.
var client = &http.Client{CheckRedirect: func(next *http.Request, earlier []*http.Request) error {
	if len(earlier) >= mostRedirects {
		return errors.New("too many redirects")
	}
	if next.URL.Host != earlier[0].URL.Host {
		next.Header.Del(azureKeyHeader)
	}
	return nil
}}

// post sends a request as JSON and reads the reply. It tries again as the vendors' own SDKs do.
func (m *Model) post(ctx context.Context, request, reply any) error {
	address, err := url.JoinPath(m.settings.BaseURL, m.path)
	if err != nil {
		return err
	}
	body, err := json.Marshal(request)
	if err != nil {
		return err
	}
	pauses := retry.Doubling(firstPause, longestPause)
	pauses.RandomizationFactor = jitter
	var answer []byte
	err = retry.Do(ctx, pauses, func() (err error) {
		answer, err = m.try(ctx, address, body)
		return err
	}, backoff.WithMaxTries(uint(*m.settings.Retries)+1))
	if err != nil {
		return err
	}
	if err := json.Unmarshal(answer, reply); err != nil {
		return unreadable(err)
	}
	return nil
}

// try makes one request. Its error is a backoff.Permanent unless another try may succeed.
func (m *Model) try(ctx context.Context, address string, body []byte) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return nil, backoff.Permanent(err)
	}
	request.Header = m.header.Clone()
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(io.LimitReader(response.Body, maxReplyBytes+1))
	status, failure := failureIn(response.StatusCode, answer)
	switch {
	case failure != nil:
		return nil, withRetry(ctx, status, response.Header, failure)
	case err != nil:
		return nil, fmt.Errorf("broke off its reply: %w", err)
	case len(answer) > maxReplyBytes:
		return nil, backoff.Permanent(unreadable(fmt.Errorf("the reply is over %d MiB", maxReplyBytes>>20)))
	}
	return answer, nil
}

// withRetry marks a response's error with whether, and when, to try again.
func withRetry(ctx context.Context, status int, header http.Header, err error) error {
	if !retryable(status, header) {
		return backoff.Permanent(err)
	}
	pause, stated := retryAfter(header)
	if !stated {
		return err
	}
	// Give up now if the pause would outlast the deadline. Waiting would only replace the server's error with a timeout.
	if deadline, ok := ctx.Deadline(); ok && pause > time.Until(deadline) {
		return backoff.Permanent(err)
	}
	return backoff.RetryAfter(pause, err)
}

func retryable(status int, header http.Header) bool {
	if stated, err := strconv.ParseBool(header.Get("X-Should-Retry")); err == nil {
		return stated
	}
	return status == http.StatusRequestTimeout || status == http.StatusConflict ||
		status == http.StatusTooManyRequests || status >= http.StatusInternalServerError
}

func retryAfter(header http.Header) (pause time.Duration, stated bool) {
	if pause, err := time.ParseDuration(header.Get("Retry-After-Ms") + "ms"); err == nil {
		return pause, true
	}
	return retry.After(header)
}
