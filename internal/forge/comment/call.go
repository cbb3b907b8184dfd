package comment

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"
)

const (
	callTimeout = 30 * time.Second
	// longestReply fits a page of 100 comments, each of up to 65,536 characters.
	longestReply = 64 << 20
	mostPages    = 200
)

// commentText is the body of a request that writes a comment.
type commentText struct {
	Body string `json:"body"`
}

// call sends one request. The body and the reply are JSON, and either may be nil.
func (r *Request) call(ctx context.Context, method, address string, body, reply any) error {
	_, err := r.send(ctx, method, address, body, reply)
	return err
}

// list reads every page of a list, and returns the entries that keep accepts.
func list[T any](ctx context.Context, r *Request, address string, keep func(T) bool) ([]T, error) {
	var kept []T
	for range mostPages {
		var page []T
		header, err := r.send(ctx, http.MethodGet, address, nil, &page)
		if err != nil {
			return nil, err
		}
		for _, entry := range page {
			if keep == nil || keep(entry) {
				kept = append(kept, entry)
			}
		}
		address, err = nextPage(address, header)
		if address == "" {
			return kept, err
		}
	}
	return nil, fmt.Errorf("the request has more than %d pages of comments or files, which is the limit", mostPages)
}

var nextLink = regexp.MustCompile(`<([^>]+)>;\s*rel="next"`)

// nextPage returns the next page's URL, or "". It takes only the query from the link,
// so that the token goes nowhere but to the configured server.
func nextPage(address string, header http.Header) (string, error) {
	found := nextLink.FindStringSubmatch(strings.Join(header.Values("Link"), ","))
	if found == nil {
		return "", nil
	}
	link, err := url.Parse(found[1])
	if err != nil {
		return "", fmt.Errorf("the link to the next page is not valid: %w", err)
	}
	address, _, _ = strings.Cut(address, "?")
	return address + "?" + link.RawQuery, nil
}

func (r *Request) send(ctx context.Context, method, address string, body, reply any) (http.Header, error) {
	var data bytes.Buffer
	if body != nil {
		if err := json.NewEncoder(&data).Encode(body); err != nil {
			return nil, err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, address, &data)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+r.token)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "gavel")
	if !r.gitLab {
		request.Header.Set("Accept", "application/vnd.github+json")
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	decoder := json.NewDecoder(io.LimitReader(response.Body, longestReply))
	if response.StatusCode >= http.StatusMultipleChoices {
		return nil, newStatusError(response, decoder, r.now())
	}
	if reply != nil {
		if err := decoder.Decode(reply); err != nil {
			return nil, fmt.Errorf("the answer from %s is not the API's: %w", request.URL.Host, err)
		}
	}
	return response.Header, nil
}
