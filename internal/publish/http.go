package publish

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/gavel/gavel/internal/lib/retry"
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

// Do sends a request once. Its error names the host and no more of the URL.
func Do(client *http.Client, request *http.Request) (Reply, error) {
	const longestReply = 64 << 10
	request.Header.Set("User-Agent", "gavel")
	response, err := client.Do(request)
	if err != nil {
		// The client's error quotes the whole URL, and the one that it wraps does not.
		return Reply{}, fmt.Errorf("no answer from %s: %w", request.URL.Host, errors.Unwrap(err))
	}
	defer response.Body.Close()
	// The status says what happened, so a body that breaks off is not an error.
	text, _ := io.ReadAll(io.LimitReader(response.Body, longestReply))
	pause, _ := retry.After(response.Header)
	return Reply{Status: response.StatusCode, Text: strings.TrimSpace(string(text)), RetryAfter: pause}, nil
}
