package backend

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v7"

	"github.com/gavel/gavel/internal/lib/retry"
)

// HTTP is the Backend on the HTTP API. The token is never part of an error.
type HTTP struct {
	base, token string
	client      *http.Client
	warn        func(format string, args ...any)
	// reached is set once the service has answered. Until then, a failure to connect is reported at once.
	reached atomic.Bool
}

// NewHTTP returns the backend for the service at a URL. The token may be empty. warn is called with warnings for the user.
func NewHTTP(address, token string, warn func(format string, args ...any)) (*HTTP, error) {
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || u.User != nil || u.RawQuery != "" || u.Fragment != "" {
		return nil, errors.New("--url or GAVEL_URL is not valid; write it like https://gavel.example.com, with no password or query, and put the token in GAVEL_TOKEN")
	}
	if strings.ContainsFunc(token, func(c rune) bool { return c <= ' ' || c > '~' }) {
		return nil, errors.New("the token has a space or a character that is not ASCII; GAVEL_TOKEN or --token-file must hold only the secret")
	}
	const idleConnections = 64 // a batch is sent over many at once
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, MaxIdleConnsPerHost: idleConnections, TLSHandshakeTimeout: 10 * time.Second}
	// A redirect would turn a POST into a GET, and could take the token elsewhere.
	noRedirect := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &HTTP{base: strings.TrimSuffix(u.String(), "/"), token: token, warn: warn, client: &http.Client{Transport: transport, CheckRedirect: noRedirect}}, nil
}

// request is one call. Every one that this package makes is safe to repeat.
type request struct {
	// method is GET if it is empty.
	method, path string
	query        url.Values
	header       http.Header
	body         []byte
	// retryForever retries the call for as long as its context lasts, and not for only half a minute.
	retryForever bool
}

func pipelinePath(pipeline string) string {
	if pipeline == "" {
		return "/v1"
	}
	return "/v1/pipelines/" + url.PathEscape(pipeline)
}

// about returns the request for a review or a batch. The id goes in the query, so that no proxy can mistake it for part of the path.
func about(pipeline, kind, id, rest string) request {
	return request{path: pipelinePath(pipeline) + "/" + kind + "/-" + rest, query: url.Values{"id": {id}}}
}

// do sends a request, and retries it while the service restarts. It returns a successful response, which the caller must close.
func (h *HTTP) do(ctx context.Context, r request) (response *http.Response, err error) {
	limit := 30 * time.Second
	if r.retryForever {
		limit = 0
	}
	err = retry.While(ctx, h.temporary, retry.Doubling(100*time.Millisecond, 2*time.Second), func() error {
		response, err = h.try(ctx, r) //nolint:bodyclose // the caller does
		return err
	}, backoff.WithMaxElapsedTime(limit))
	if err != nil && ctx.Err() != nil {
		return nil, fmt.Errorf("%w: %w", ctx.Err(), err)
	}
	return response, err
}

func (h *HTTP) try(ctx context.Context, r request) (*http.Response, error) {
	call, err := http.NewRequestWithContext(ctx, cmp.Or(r.method, http.MethodGet), h.base+r.path, bytes.NewReader(r.body))
	if err != nil {
		return nil, err
	}
	call.URL.RawQuery = r.query.Encode()
	if r.header != nil {
		call.Header = r.header.Clone()
	}
	call.Header.Set("Content-Type", "application/json")
	if h.token != "" {
		call.Header.Set("Authorization", "Bearer "+h.token)
	}
	response, err := h.client.Do(call)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return nil, fmt.Errorf("cannot reach %s: %w; check --url, and that `gavel serve` is running", h.base, failed.Err)
	}
	if err != nil {
		return nil, err
	}
	h.reached.Store(true)
	if response.StatusCode < http.StatusMultipleChoices && strings.Contains(response.Header.Get("Content-Type"), "json") {
		return response, nil
	}
	defer func() { _ = response.Body.Close() }()
	return nil, h.problemOf(response)
}

// call sends a request, and decodes its JSON reply.
func call[T any](ctx context.Context, h *HTTP, r request) (reply T, err error) {
	response, err := h.do(ctx, r)
	if err != nil {
		return reply, err
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	if err == nil {
		err = json.Unmarshal(body, &reply)
	}
	if err != nil {
		return reply, h.unreadable(err)
	}
	return reply, nil
}

// lines yields each value of a reply in JSON Lines. An error ends the sequence.
func lines[T any](ctx context.Context, h *HTTP, r request) iter.Seq2[*T, error] {
	return func(yield func(*T, error) bool) {
		response, err := h.do(ctx, r)
		if err != nil {
			yield(nil, err)
			return
		}
		defer func() { _ = response.Body.Close() }()
		decoder := json.NewDecoder(response.Body)
		for {
			value := new(T)
			err := decoder.Decode(value)
			if err != nil && !errors.Is(err, io.EOF) {
				yield(nil, h.unreadable(err))
			}
			if err != nil || !yield(value, nil) {
				return
			}
		}
	}
}

func (h *HTTP) unreadable(err error) error {
	return fmt.Errorf("cannot read the reply from %s: %w; try again, with the same release of gavel as the service", h.base, err)
}
