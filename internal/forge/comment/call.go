package comment

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/gavel/gavel/internal/lib/retry"
)

const (
	callTimeout = 30 * time.Second
	attempts    = 4
	// longestWait keeps a job from sitting out an hourly limit.
	longestWait = 2 * time.Minute
	// A page is 100 comments, each of up to 65,536 characters.
	longestReply = 64 << 20
)

// refusal is an answer other than success.
type refusal struct {
	status  int
	message string
	// wait is above 0 for a rate limit.
	wait time.Duration
}

func (r *refusal) Error() string {
	return fmt.Sprintf("the server answered %d (%.200s)", r.status, r.message)
}

// isDenial reports whether the token is at fault. To one that may not see a project, it is not found.
func (r *refusal) isDenial() bool {
	return r.wait == 0 && (r.status == http.StatusUnauthorized || r.status == http.StatusForbidden || r.status == http.StatusNotFound)
}

func isGone(err error) bool {
	refused, ok := errors.AsType[*refusal](err)
	return ok && refused.status == http.StatusNotFound
}

var nextPage = regexp.MustCompile(`<([^>]+)>;\s*rel="next"`)

// call sends one request, with a comment's text unless that is empty, and returns the URL of the next page.
func (t *Thread) call(ctx context.Context, method, address, text string, reply any) (next string, err error) {
	var body []byte
	if text != "" {
		if body, err = json.Marshal(map[string]string{"body": text}); err != nil {
			return "", err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return "", err
	}
	request.Header.Set("Authorization", "Bearer "+t.token)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "gavel")
	if !t.gitLab {
		request.Header.Set("Accept", "application/vnd.github+json")
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	defer func() { _ = response.Body.Close() }()
	decoder := json.NewDecoder(io.LimitReader(response.Body, longestReply))
	if response.StatusCode >= http.StatusMultipleChoices {
		return "", t.refusal(response, decoder)
	}
	if reply != nil {
		if err := decoder.Decode(reply); err != nil {
			return "", fmt.Errorf("the answer from %s is not the API's: %w", request.URL.Host, err)
		}
	}
	found := nextPage.FindStringSubmatch(strings.Join(response.Header.Values("Link"), ","))
	if found == nil {
		return "", nil
	}
	// The token goes only to the configured server, also when one behind a proxy links to another of its names.
	link, err := url.Parse(found[1])
	if err != nil {
		return "", fmt.Errorf("the link to the next page is not valid: %w", err)
	}
	link.Scheme, link.Host = request.URL.Scheme, request.URL.Host
	return link.String(), nil
}

func (t *Thread) refusal(response *http.Response, body *json.Decoder) *refusal {
	problem := struct {
		Message string `json:"message"`
	}{http.StatusText(response.StatusCode)}
	_ = body.Decode(&problem) // a proxy answers in HTML
	r := &refusal{status: response.StatusCode, message: problem.Message}
	if r.status != http.StatusForbidden && r.status != http.StatusTooManyRequests {
		return r
	}
	after, _ := strconv.ParseInt(response.Header.Get("Retry-After"), 10, 32)
	reset, _ := strconv.ParseInt(response.Header.Get("X-RateLimit-Reset"), 10, 64)
	switch {
	case after > 0:
		r.wait = time.Duration(after) * time.Second
	case response.Header.Get("X-RateLimit-Remaining") == "0":
		r.wait = max(time.Unix(reset, 0).Sub(t.now()), 0) + time.Second
	case r.status == http.StatusTooManyRequests, strings.Contains(strings.ToLower(r.message), "rate limit"):
		r.wait = time.Minute
	}
	return r
}

// retry tries again after a rate limit, a server's error or a lost connection.
func (t *Thread) retry(ctx context.Context, try func() error) error {
	pauses := retry.Doubling(time.Second, longestWait)
	for attempt := 1; ; attempt++ {
		err := try()
		wait := pauses.NextBackOff()
		refused, answered := errors.AsType[*refusal](err)
		_, lost := errors.AsType[*url.Error](err)
		switch {
		case answered && refused.wait > longestWait:
			return fmt.Errorf("%w; the rate limit lasts for another %s, so run the job again then", err, refused.wait.Round(time.Minute))
		case answered && refused.wait > 0:
			wait = refused.wait
		case !lost && (!answered || refused.status < http.StatusInternalServerError):
			return err
		}
		if attempt == attempts {
			return fmt.Errorf("%w, %d times; run the job again later", err, attempts)
		}
		if err := t.pause(ctx, wait); err != nil {
			return err
		}
	}
}
