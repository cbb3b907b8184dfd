package model

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/config"
)

// anthropicVersion is the version of the Messages API that the types in this file follow.
const anthropicVersion = "2026-10-21"

type anthropicRequest struct {
	Model        string             `json:"model"`
	MaxTokens    int                `json:"max_tokens"`
	System       []block            `json:"system"`
	Messages     []anthropicMessage `json:"messages"`
	OutputConfig struct {
		Format anthropicFormat `json:"format"`
	} `json:"output_config"`
}

type anthropicFormat struct {
	Type string `json:"type"`
	// Schema is raw JSON to keep its properties in order, because the model writes them in that order.
	Schema json.RawMessage `json:"schema"`
}

type anthropicMessage struct {
	Role    string  `json:"role"`
	Content []block `json:"content"`
}

type anthropicReply struct {
	Content    []block `json:"content"`
	StopReason string  `json:"stop_reason"`
	// StopDetails explains a refusal. Either field may be null.
	StopDetails struct {
		Category    string `json:"category"`
		Explanation string `json:"explanation"`
	} `json:"stop_details"`
	Usage *events.Usage `json:"usage"`
}

// Anthropic returns a model behind Anthropic's Messages API.
func Anthropic(settings config.Model, timeout time.Duration) *Model {
	m := newModel(settings, timeout, "https://api.anthropic.com", "v1/messages")
	m.header.Set("Anthropic-Version", anthropicVersion)
	m.send = m.askAnthropic
	return m
}

func (m *Model) askAnthropic(ctx context.Context, call Call) (string, *events.Usage, error) {
	request := anthropicRequest{Model: m.Name(), MaxTokens: m.settings.MaxTokens, System: []block{{Type: "text", Text: call.System}}}
	request.OutputConfig.Format = anthropicFormat{Type: "json_schema", Schema: call.Schema}
	for i, turn := range call.Turns {
		request.Messages = append(request.Messages, anthropicMessage{Role: roleOfTurn(i), Content: []block{{Type: "text", Text: turn}}})
	}
	var reply anthropicReply
	if err := m.post(ctx, request, &reply); err != nil {
		return "", nil, err
	}
	text, err := reply.text()
	return text, reply.Usage, err
}

func (r anthropicReply) text() (string, error) {
	if r.Content == nil && r.StopReason == "" {
		return "", errors.New("sent no message")
	}
	text := textOf(r.Content)
	switch r.StopReason {
	case "end_turn":
		return text, nil
	case "refusal":
		return "", refusal(cmp.Or(r.StopDetails.Explanation, r.StopDetails.Category, text))
	case "max_tokens":
		return "", ErrCutOff
	case "model_context_window_exceeded":
		return "", errors.New("ran out of context; review less at a time")
	case "schema_enforcement_failed":
		return "", errors.New("did not keep to the answer's schema (schema_enforcement_failed), so its reply was discarded; run the review again, or try another model")
	default:
		return "", unknownStop(r.StopReason)
	}
}
