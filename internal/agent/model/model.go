// Package model asks a language model for JSON, through Anthropic's API or OpenAI's.
package model

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/gavel/gavel/events"
)

// ErrCutOff says that a reply did not fit into Options.MaxTokens.
var ErrCutOff = errors.New("the reply was cut off at max_tokens, which counts the model's thinking too; raise the agent's max_tokens")

// Options say which model to ask, where, and for how long.
type Options struct {
	Model string
	// BaseURL is empty for the vendor's own API. Neither it nor the key is taken from the environment.
	BaseURL   string
	APIKey    string
	MaxTokens int
	// MaxTokensField and ResponseFormat are as in config.Model, and only for OpenAI's API. They are empty for OpenAI's own choices.
	MaxTokensField, ResponseFormat string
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
	send    func(context.Context, Call) (string, *events.Usage, error)
}

// Ask returns the text of the model's reply, if that is complete and answers the whole prompt.
// It returns the tokens that the server reports even with an error. Its errors hold neither the key nor the URL.
func (m *Model) Ask(ctx context.Context, call Call) (string, *events.Usage, error) {
	limited, stop := context.WithTimeout(ctx, m.options.Timeout)
	defer stop()
	text, usage, err := m.send(limited, call)
	switch {
	case err == nil || errors.Is(err, ErrCutOff):
		return text, usage, err
	case ctx.Err() != nil:
		return "", usage, ctx.Err()
	case limited.Err() != nil:
		return "", usage, fmt.Errorf("%s did not answer within %s", m.options.Model, events.Duration(m.options.Timeout))
	}
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = fmt.Errorf("could not be reached: %w", failed.Err)
	}
	message := err.Error()
	if m.options.APIKey != "" {
		message = strings.ReplaceAll(message, m.options.APIKey, "[api_key]")
	}
	return "", usage, fmt.Errorf("%s %.400s", m.options.Model, message)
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
