package backend

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"

	"github.com/gavel/gavel/consumer"
	"github.com/gavel/gavel/events"
)

// problem is the API's error document.
type problem struct {
	status   int
	Code     string `json:"code"`
	Detail   string `json:"detail"`
	Sequence uint64 `json:"sequence"`
	// Erased is set if the requested review has been erased.
	Erased *events.Erased `json:"erased"`
	// cause is the error that the NATS backend would return. It is set only for errors that callers check for.
	cause error
}

func (p *problem) Error() string { return p.Detail }
func (p *problem) Unwrap() error { return p.cause }

func (h *HTTP) problemOf(response *http.Response) *problem {
	const longest = 64 << 10
	p := &problem{status: response.StatusCode}
	err := json.NewDecoder(io.LimitReader(response.Body, longest)).Decode(p)
	switch {
	case err != nil || p.Code == "" || p.Detail == "":
		return &problem{status: p.status, Detail: fmt.Sprintf("%s answers with the status %d, and not as gavel does; check --url and any proxy", h.base, p.status)}
	case p.Code == "unauthorized":
		p.Detail = h.base + " needs a token that it knows; give yours in GAVEL_TOKEN or with --token-file"
	case p.Code == "no_route":
		p.Detail = h.base + " has no route for this command; check --url, and that the service is as new as this gavel"
	case p.Erased != nil:
		p.cause = errors.Join(p.Erased, consumer.ErrNoReview)
	case p.isRefusal():
		retryAfter, _ := strconv.Atoi(response.Header.Get("Retry-After")) // most refusals have none
		p.cause = &events.Refusal{Code: events.Code(p.Code), Message: p.Detail, Sequence: p.Sequence, RetryAfter: retryAfter}
	}
	return p
}

// isRefusal reports whether gavel refused the content that was sent, as opposed to the HTTP call itself failing.
func (p *problem) isRefusal() bool {
	switch p.Code {
	case "bad_request", "forbidden", "wrong_host", "wrong_origin", "not_found", "undecided", "superseded", "unsupported", "busy":
		return false
	}
	return p.status < http.StatusInternalServerError
}

// temporary reports whether a call that failed is worth another try.
func (h *HTTP) temporary(err error) bool {
	if p, answered := errors.AsType[*problem](err); answered {
		return p.Code == "busy" || p.status >= http.StatusBadGateway && p.status <= http.StatusGatewayTimeout
	}
	return h.reached.Load()
}

func hasCode(err error, code string) bool {
	p, ok := errors.AsType[*problem](err)
	return ok && p.Code == code
}

// orMissing makes a not_found problem wrap the error that the caller looks for.
func orMissing(err, missing error) error {
	if p, ok := errors.AsType[*problem](err); ok && p.Code == "not_found" {
		p.cause = missing
	}
	return err
}
