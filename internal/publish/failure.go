package publish

import (
	"cmp"
	"encoding/base64"
	"errors"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/gavel/gavel/events/wording"
	"github.com/gavel/gavel/internal/report/document"
)

// Failure is a failed attempt that says what to do next.
type Failure struct {
	Reason string
	// Permanent says that the destination refuses these events, which are then parked. A fault that
	// affects every event, such as a revoked token, is not permanent: the events wait until it is fixed.
	Permanent bool
	// RetryAfter is the least time to wait before the next attempt.
	RetryAfter time.Duration
}

func (f *Failure) Error() string { return f.Reason }

// Classify returns what err says about the next attempt. An ordinary error is retried.
func Classify(err error) Failure {
	var failure Failure
	if found, ok := errors.AsType[*Failure](err); ok {
		failure = *found
	}
	failure.Reason = err.Error()
	return failure
}

// Secrets are texts that must not appear in an error.
type Secrets []string

// URLSecrets returns all of an HTTP URL that may be a credential: everything but its scheme and host.
func URLSecrets(address *url.URL) Secrets {
	// Shorter parts, such as "hook" or "v1", are words that an error needs.
	const shortest = 8
	password, _ := address.User.Password()
	secrets := Secrets{address.String(), password}
	if address.User != nil {
		// This is how the user and the password are sent, in the header Authorization.
		secrets = append(secrets, base64.StdEncoding.EncodeToString([]byte(address.User.Username()+":"+password)))
	}
	parts := []string{address.User.Username(), address.RequestURI(), address.Path, address.RawQuery}
	parts = append(parts, strings.Split(address.Path, "/")...)
	for _, values := range address.Query() {
		parts = append(parts, values...)
	}
	return append(secrets, slices.DeleteFunc(parts, func(part string) bool { return len(part) < shortest })...)
}

// Hide returns err as a Failure of one short line without the secrets, or nil for nil.
// It wraps nothing, so that the secrets cannot be unwrapped either.
func (s Secrets) Hide(err error) error {
	const longest = 400
	if err == nil {
		return nil
	}
	failure := Classify(err)
	// The longest goes first, because one secret may contain another.
	for _, secret := range slices.SortedFunc(slices.Values(s), func(a, b string) int { return cmp.Compare(len(b), len(a)) }) {
		if secret == "" {
			continue
		}
		for _, spelling := range []string{secret, url.QueryEscape(secret), url.PathEscape(secret), strings.ReplaceAll(secret, "/", `\/`)} {
			failure.Reason = strings.ReplaceAll(failure.Reason, spelling, "[secret]")
		}
	}
	// A receiver's answer ends up in logs and terminals.
	failure.Reason = wording.ClipBytes(document.Plain(failure.Reason), longest)
	return &failure
}
