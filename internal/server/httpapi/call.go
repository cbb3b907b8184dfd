package httpapi

import (
	"bytes"
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/report"
)

// call is one request.
type call struct {
	w     http.ResponseWriter
	r     *http.Request
	ctx   context.Context
	token *credential
	query url.Values
	// pipeline, and the id of the review or the batch, are empty if the route has none.
	pipeline, id string
	// status is 0 until the reply has begun.
	status int
	// queryErr is about the first query parameter that could not be read.
	queryErr error
}

// parse refuses an unknown parameter, because a misspelt filter would otherwise match everything.
func (c *call) parse(route route) (err error) {
	if c.query, err = url.ParseQuery(c.r.URL.RawQuery); err != nil {
		return badRequest("cannot read the query: %v", err)
	}
	known := strings.Fields(route.query)
	for name := range c.query {
		if !slices.Contains(known, name) {
			return badRequest("there is no parameter %.40q; this route takes %s", name, cmp.Or(strings.Join(known, ", "), "none"))
		}
	}
	c.pipeline = c.r.PathValue("pipeline")
	if err := events.CheckPipelineFilter(c.pipeline); err != nil {
		return badRequest("%v", err)
	}
	for _, wildcard := range []string{"review", "batch"} {
		if c.r.PathValue(wildcard) != "" {
			c.id, err = c.name(wildcard)
		}
	}
	return err
}

// name reads an id from the path. Clients remove the segments "." and ".." even when they are encoded, so such an id
// cannot go in a path. The caller can write "-" there instead, and give the id in the query parameter id.
func (c *call) name(wildcard string) (string, error) {
	id := c.r.PathValue(wildcard)
	if c.query.Has("id") {
		if id != "-" {
			return "", badRequest("the %s is named twice; with the parameter id, write - in the path", wildcard)
		}
		id = c.query.Get("id")
	}
	if !utf8.ValidString(id) {
		return "", badRequest("the %s id is not UTF-8; percent-encode its UTF-8 bytes", wildcard)
	}
	if err := events.CheckName("the "+wildcard+" id", id); err != nil {
		return "", badRequest("%v", err)
	}
	return id, nil
}

// number reads a parameter that must be within a range. Check c.queryErr afterwards.
func (c *call) number(name string, fallback, least, most uint64) uint64 {
	text := c.query.Get(name)
	if text == "" {
		return fallback
	}
	value, err := strconv.ParseUint(text, 10, 64)
	if err != nil || value < least || value > most {
		c.queryErr = cmp.Or(c.queryErr, badRequest("%s is %.40q; give a whole number from %d to %d", name, text, least, most))
	}
	return value
}

func (c *call) limit() int { return int(c.number("limit", defaultPage, 1, maxPage)) }

// sequence reads a place in a stream.
func (c *call) sequence(name string) uint64 { return c.number(name, 0, 0, 1<<53) }

// word reads a parameter that must be absent or one of the choices. Check c.queryErr afterwards.
func (c *call) word(name string, choices ...string) string {
	word := events.Fold(c.query.Get(name))
	if word != "" && !slices.Contains(choices, word) {
		c.queryErr = cmp.Or(c.queryErr, badRequest("%s is %.40q; choose from %s", name, word, strings.Join(choices, ", ")))
	}
	return word
}

func (c *call) json(status int, value any) error {
	var body bytes.Buffer
	if err := report.WriteJSON(&body, value); err != nil {
		return err
	}
	return c.send(status, "application/json", body.Bytes())
}

// reply sends a value, unless there was an error in getting it.
func (c *call) reply(value any, err error) error {
	if err != nil {
		return err
	}
	return c.json(http.StatusOK, value)
}

func (c *call) send(status int, contentType string, body []byte) error {
	c.w.Header().Set("Content-Type", contentType)
	c.w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	c.begin(status)
	return c.write(body)
}

func (c *call) begin(status int) {
	c.status = status
	c.w.WriteHeader(status)
}

// write gives the client bodyTimeout from now, however long the reply took to make.
func (c *call) write(data []byte) error {
	_ = http.NewResponseController(c.w).SetWriteDeadline(time.Now().Add(bodyTimeout))
	_, err := c.w.Write(data)
	return err
}
