// Package model asks a language model for JSON, through Anthropic's API or OpenAI's.
package model

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/gavel/gavel/events"
)

// ErrCutOff comes with the part of a reply that fitted into Options.MaxTokens.
var ErrCutOff = errors.New("the reply was cut off at max_tokens; it must be shorter")

// Options say which model to ask, where, and for how long.
type Options struct {
	Model string
	// BaseURL is empty for the vendor's own API. Neither it nor the key is taken from the environment.
	BaseURL   string
	APIKey    string
	MaxTokens int
	// Retries bounds the further tries after a rate limit, an overload or a lost connection.
	Retries int
	// Timeout covers one call with its retries.
	Timeout time.Duration
}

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
	options Options
	send    func(context.Context, Call) (string, error)
}

// Ask returns the text of the model's reply. Its errors hold neither the key nor the URL.
func (m *Model) Ask(ctx context.Context, call Call) (string, error) {
	limited, stop := context.WithTimeout(ctx, m.options.Timeout)
	defer stop()
	text, err := m.send(limited, call)
	switch {
	case err == nil || errors.Is(err, ErrCutOff):
		return text, err
	case ctx.Err() != nil:
		return "", ctx.Err()
	case limited.Err() != nil:
		return "", fmt.Errorf("%s did not answer within %s", m.options.Model, events.Duration(m.options.Timeout))
	}
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = fmt.Errorf("could not be reached: %w", failed.Err)
	}
	message := err.Error()
	if m.options.APIKey != "" {
		message = strings.ReplaceAll(message, m.options.APIKey, "[api_key]")
	}
	return "", fmt.Errorf("%s %.400s", m.options.Model, message)
}

// roleOfTurn returns who speaks in one of Call.Turns, counted from 0.
func roleOfTurn(turn int) string {
	if turn%2 == 1 {
		return "assistant"
	}
	return "user"
}

func statusError(status int, message string) error {
	hint := ""
	if status == 401 {
		hint = " (check the agent's api_key)"
	}
	return fmt.Errorf("answered HTTP %d%s: %s", status, hint, cmp.Or(message, "no message"))
}

func unreadable(err error) error {
	return fmt.Errorf("did not answer as the API does (check the agent's base_url): %w", err)
}

func refusal(explanation string) error {
	return fmt.Errorf("refused to answer: %s", cmp.Or(explanation, "it gave no reason"))
}
