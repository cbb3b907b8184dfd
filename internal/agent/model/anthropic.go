package model

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"

	"github.com/gavel/gavel/events"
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
	// Schema is raw to keep its order of properties, which is the order that the model writes in.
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
func Anthropic(o Options) *Model {
	api := newEndpoint(o, "https://api.anthropic.com", "v1/messages")
	api.header.Set("Anthropic-Version", anthropicVersion)
	return &Model{options: o, send: func(ctx context.Context, call Call) (string, *events.Usage, error) {
		var reply anthropicReply
		if err := api.post(ctx, newAnthropicRequest(o, call), &reply); err != nil {
			return "", nil, err
		}
		text, err := reply.text()
		return text, reply.Usage, err
	}}
}

func newAnthropicRequest(o Options, call Call) anthropicRequest {
	request := anthropicRequest{Model: o.Model, MaxTokens: o.MaxTokens, System: []block{{Type: "text", Text: call.System}}}
	request.OutputConfig.Format = anthropicFormat{Type: "json_schema", Schema: call.Schema}
	for i, turn := range call.Turns {
		request.Messages = append(request.Messages, anthropicMessage{Role: roleOfTurn(i), Content: []block{{Type: "text", Text: turn}}})
	}
	return request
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
