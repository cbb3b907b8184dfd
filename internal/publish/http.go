package publish

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// ParseHTTPURL reads an operator's URL. Its error does not repeat the URL, which may be a secret.
func ParseHTTPURL(text string) (*url.URL, error) {
	address, err := url.Parse(strings.TrimSpace(text))
	if err != nil || address.Scheme != "http" && address.Scheme != "https" || address.Hostname() == "" {
		return nil, errors.New("must be an absolute URL that starts with https:// or http://")
	}
	return address, nil
}

// NewHTTPClient returns a client with connections of its own that follows no
// redirect: a redirect would take a signed event or a token to another host.
func NewHTTPClient() *http.Client {
	return &http.Client{
		Transport:     &http.Transport{Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, IdleConnTimeout: time.Minute},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// Reply is what a server answered.
type Reply struct {
	Status int
	// Text is the start of the body.
	Text       string
	RetryAfter time.Duration
}

// OK reports whether the status is 2xx.
func (r Reply) OK() bool { return r.Status/100 == 2 }

func (r Reply) String() string {
	status := strings.TrimSpace(fmt.Sprintf("%d %s", r.Status, http.StatusText(r.Status)))
	if r.Text == "" || strings.HasPrefix(r.Text, "<") {
		return status
	}
	return status + ": " + r.Text
}

// Post sends a body once. Its error names the host and no more of the URL.
func Post(ctx context.Context, client *http.Client, address *url.URL, header http.Header, body []byte) (Reply, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address.String(), bytes.NewReader(body))
	if err != nil {
		return Reply{}, unreachable(address, err)
	}
	request.Header = header
	return Do(client, request)
}

// Do is Post for a request that is already built.
func Do(client *http.Client, request *http.Request) (Reply, error) {
	const longestReply = 64 << 10
	request.Header.Set("User-Agent", "gavel")
	response, err := client.Do(request)
	if err != nil {
		return Reply{}, unreachable(request.URL, err)
	}
	defer response.Body.Close()
	// The status has said what happened; a body that breaks off only says less.
	text, _ := io.ReadAll(io.LimitReader(response.Body, longestReply))
	return Reply{
		Status:     response.StatusCode,
		Text:       strings.TrimSpace(string(text)),
		RetryAfter: RetryAfter(response.Header),
	}, nil
}

func unreachable(address *url.URL, err error) error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	return fmt.Errorf("no answer from %s: %w", address.Host, err)
}

// RetryAfter reads the header of that name: a number of seconds or an HTTP date. It gives 0 for anything else.
func RetryAfter(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(strings.TrimSpace(value), 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if date, err := http.ParseTime(value); err == nil {
		return max(time.Until(date), 0)
	}
	return 0
}
