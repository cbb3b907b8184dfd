package httpapi

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/textfile"
)

// body reads the request's body. A byte order mark picks its encoding, because curl sends files as they were saved.
func (c *call) body(limit int64) ([]byte, error) {
	if coding := events.Fold(c.r.Header.Get("Content-Encoding")); coding != "" && coding != "identity" {
		return nil, unsupported("Content-Encoding is %.40q; send the body uncompressed", coding)
	}
	tooLarge := func() error {
		c.discardBody()
		return events.TooLarge.Errorf("the body is larger than %d bytes (%d KiB), which is the limit", limit, limit>>10)
	}
	if c.r.ContentLength > limit {
		return nil, tooLarge()
	}
	body, err := io.ReadAll(http.MaxBytesReader(c.w, c.r.Body, limit))
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return nil, tooLarge()
	}
	if err == nil {
		body, err = textfile.Read(bytes.NewReader(body))
	}
	if err != nil {
		return nil, badRequest("cannot read the body: %v", err)
	}
	return bytes.TrimSpace(body), nil
}

// discardBody reads and drops the rest of a refused body, within limits. Some clients, such as Python's, send the whole
// body before they read the reply, and would otherwise see a broken pipe instead of the error.
func (c *call) discardBody() {
	if c.r.ContentLength > maxDiscardBytes || c.r.Header.Get("Expect") != "" {
		return
	}
	_ = http.NewResponseController(c.w).SetReadDeadline(time.Now().Add(discardTimeout))
	_, _ = io.CopyN(io.Discard, c.r.Body, maxDiscardBytes)
}

func unsupported(format string, args ...any) error {
	return problemf(http.StatusUnsupportedMediaType, "unsupported", format, args...)
}
