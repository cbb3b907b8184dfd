package model

import (
	"context"
	"encoding/json"
	"errors"
)

type openaiRequest struct {
	Model               string          `json:"model"`
	MaxCompletionTokens int             `json:"max_completion_tokens"`
	Messages            []openaiMessage `json:"messages"`
	ResponseFormat      openaiFormat    `json:"response_format"`
}

type openaiFormat struct {
	Type       string       `json:"type"`
	JSONSchema openaiSchema `json:"json_schema"`
}

type openaiSchema struct {
	Name   string          `json:"name"`
	Strict bool            `json:"strict"`
	Schema json.RawMessage `json:"schema"`
}

type openaiMessage struct {
	Role    string `json:"role"`
	Content string `json:"content"`
	Refusal string `json:"refusal,omitempty"`
}

type openaiReply struct {
	Choices []struct {
		Message      openaiMessage `json:"message"`
		FinishReason string        `json:"finish_reason"`
	} `json:"choices"`
}

// OpenAI returns a model behind the Chat Completions API, which OpenAI and many other servers offer.
func OpenAI(o Options) *Model {
	api := newEndpoint(o, "https://api.openai.com/v1", "chat/completions")
	return &Model{options: o, send: func(ctx context.Context, call Call) (string, error) {
		var reply openaiReply
		if err := post(ctx, api, newOpenAIRequest(o, call), &reply); err != nil {
			return "", err
		}
		return reply.text()
	}}
}

func newOpenAIRequest(o Options, call Call) openaiRequest {
	request := openaiRequest{
		Model:               o.Model,
		MaxCompletionTokens: o.MaxTokens,
		Messages:            []openaiMessage{{Role: "system", Content: call.System}},
		ResponseFormat:      openaiFormat{Type: "json_schema", JSONSchema: openaiSchema{Name: "answer", Strict: true, Schema: call.Schema}},
	}
	for i, turn := range call.Turns {
		request.Messages = append(request.Messages, openaiMessage{Role: roleOfTurn(i), Content: turn})
	}
	return request
}

func (r openaiReply) text() (string, error) {
	if len(r.Choices) == 0 {
		return "", errors.New("sent no choices")
	}
	choice := r.Choices[0]
	switch {
	case choice.Message.Refusal != "":
		return "", refusal(choice.Message.Refusal)
	case choice.FinishReason == "content_filter":
		return "", refusal("a content filter stopped the reply")
	case choice.FinishReason == "length":
		return choice.Message.Content, ErrCutOff
	}
	return choice.Message.Content, nil
}
