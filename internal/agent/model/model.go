// Package model asks a language model for JSON, through Anthropic's API or OpenAI's.
package model

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/config"
)

// ErrCutOff says that a reply did not fit into max_tokens.
var ErrCutOff = errors.New("the reply was cut off at max_tokens, which counts the model's thinking too; raise the agent's max_tokens")

const (
	defaultMaxTokens = 16000
	defaultRetries   = 3
)

// Call is one question.
type Call struct {
	System string
	// Turns alternate between the user and the model, and begin and end with the user.
	Turns []string
	// Schema is the JSON Schema of the reply.
	Schema json.RawMessage
}

// Model is a model behind either API.
type Model struct {
	// settings have their defaults filled in. Nothing in them is taken from the environment.
	settings config.Model
	// timeout covers one call with its retries.
	timeout time.Duration
	// path is the route to post to, under the base URL.
	path   string
	header http.Header
	send   func(context.Context, Call) (string, *events.Usage, error)
}

func newModel(settings config.Model, timeout time.Duration, vendorURL, path string) *Model {
	settings.BaseURL = cmp.Or(settings.BaseURL, vendorURL)
	settings.MaxTokens = cmp.Or(settings.MaxTokens, defaultMaxTokens)
	settings.Retries = cmp.Or(settings.Retries, new(defaultRetries))
	// A key that was read from a file often ends in a newline.
	settings.APIKey = strings.TrimSpace(settings.APIKey)
	header := http.Header{"Accept": {"application/json"}, "Content-Type": {"application/json"}, "User-Agent": {"gavel"}}
	if settings.APIKey != "" {
		header.Set("Authorization", "Bearer "+settings.APIKey)
	}
	return &Model{settings: settings, timeout: timeout, path: path, header: header}
}

// Name returns the model's name in the API.
func (m *Model) Name() string { return m.settings.Model }

// Ask returns the text of the model's reply, if that is complete and answers the whole prompt.
// It returns the tokens that the server reports even with an error. Its errors hold neither the key nor the URL.
func (m *Model) Ask(ctx context.Context, call Call) (string, *events.Usage, error) {
	limited, stop := context.WithTimeout(ctx, m.timeout)
	defer stop()
	text, usage, err := m.send(limited, call)
	switch {
	case err == nil || errors.Is(err, ErrCutOff):
		return text, usage, err
	case ctx.Err() != nil:
		return "", usage, ctx.Err()
	case limited.Err() != nil:
		return "", usage, fmt.Errorf("%s did not answer within %s", m.Name(), events.Duration(m.timeout))
	}
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = fmt.Errorf("could not be reached: %w", failed.Err)
	}
	message := err.Error()
	if m.settings.APIKey != "" {
		message = strings.ReplaceAll(message, m.settings.APIKey, "[api_key]")
	}
	return "", usage, fmt.Errorf("%s %.400s", m.Name(), message)
}

// roleOfTurn returns who speaks in one of Call.Turns, counted from 0.
func roleOfTurn(turn int) string {
	if turn%2 == 1 {
		return "assistant"
	}
	return "user"
}

// block is one part of a message, such as its text or the model's thinking.
type block struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

func textOf(blocks []block) string {
	var text strings.Builder
	for _, b := range blocks {
		if b.Type == "text" {
			text.WriteString(b.Text)
		}
	}
	return text.String()
}
