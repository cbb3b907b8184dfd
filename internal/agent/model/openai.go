package model

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net/url"
	"strings"
	"time"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/config"
)

type openaiRequest struct {
	Model               string          `json:"model"`
	MaxCompletionTokens int             `json:"max_completion_tokens,omitzero"`
	MaxTokens           int             `json:"max_tokens,omitzero"`
	Messages            []openaiMessage `json:"messages"`
	ResponseFormat      openaiFormat    `json:"response_format,omitzero"`
}

type openaiFormat struct {
	Type       string       `json:"type"`
	JSONSchema openaiSchema `json:"json_schema,omitzero"`
}

type openaiSchema struct {
	Name   string          `json:"name"`
	Strict bool            `json:"strict"`
	Schema json.RawMessage `json:"schema"`
}

type openaiMessage struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

type openaiReply struct {
	Choices []struct {
		Message struct {
			Content openaiContent `json:"content"`
			Refusal string        `json:"refusal"`
		} `json:"message"`
		FinishReason string `json:"finish_reason"`
	} `json:"choices"`
	Usage struct {
		PromptTokens     int `json:"prompt_tokens"`
		CompletionTokens int `json:"completion_tokens"`
		TotalTokens      int `json:"total_tokens"`
	} `json:"usage"`
	SystemFingerprint string `json:"system_fingerprint"`
}

// openaiContent is a reply's text. Mistral's thinking models send it as a list of blocks.
type openaiContent string

func (c *openaiContent) UnmarshalJSON(data []byte) error {
	if !bytes.HasPrefix(data, []byte("[")) {
		return json.Unmarshal(data, (*string)(c))
	}
	var blocks []block
	err := json.Unmarshal(data, &blocks)
	*c = openaiContent(textOf(blocks))
	return err
}

// OpenAI returns a model behind the Chat Completions API, which OpenAI and many other servers offer.
func OpenAI(settings config.Model, timeout time.Duration) *Model {
	m := newModel(settings, timeout, "https://api.openai.com/v1", "chat/completions")
	// Azure's versioned routes take the key in a header of their own.
	if base, err := url.Parse(settings.BaseURL); err == nil && base.Query().Has("api-version") && m.settings.APIKey != "" {
		m.header.Set(azureKeyHeader, m.settings.APIKey)
	}
	m.send = m.askOpenAI
	return m
}

func (m *Model) askOpenAI(ctx context.Context, call Call) (string, *events.Usage, error) {
	var reply openaiReply
	if err := m.post(ctx, newOpenAIRequest(m.settings, call), &reply); err != nil {
		return "", nil, err
	}
	if err := checkWholePrompt(call, reply.Usage.PromptTokens, reply.SystemFingerprint); err != nil {
		return "", reply.usage(), err
	}
	text, err := reply.text(m.settings.MaxTokens)
	return text, reply.usage(), err
}

func newOpenAIRequest(o config.Model, call Call) openaiRequest {
	request := openaiRequest{Model: o.Model, Messages: []openaiMessage{{Role: "system", Content: call.System}}}
	if o.MaxTokensField == "max_tokens" {
		request.MaxTokens = o.MaxTokens
	} else {
		request.MaxCompletionTokens = o.MaxTokens
	}
	switch o.ResponseFormat {
	case "none":
	case "json_object":
		request.ResponseFormat.Type = o.ResponseFormat
	default:
		request.ResponseFormat = openaiFormat{Type: "json_schema", JSONSchema: openaiSchema{Name: "answer", Strict: true, Schema: call.Schema}}
	}
	for i, turn := range call.Turns {
		request.Messages = append(request.Messages, openaiMessage{Role: roleOfTurn(i), Content: turn})
	}
	return request
}

// usage also reads the total, because some compatible servers count the model's thinking only there.
func (r openaiReply) usage() *events.Usage {
	input := max(r.Usage.PromptTokens, 0)
	return &events.Usage{InputTokens: int64(input), OutputTokens: int64(max(r.Usage.CompletionTokens, r.Usage.TotalTokens-input, 0))}
}

func (r openaiReply) text(maxTokens int) (string, error) {
	if len(r.Choices) == 0 {
		return "", errors.New("sent no choices")
	}
	choice := r.Choices[0]
	if choice.Message.Refusal != "" {
		return "", refusal(choice.Message.Refusal)
	}
	outOfContext := errors.New("ran out of context; " + raiseContext)
	switch strings.ToLower(choice.FinishReason) {
	// Some compatible servers have their own word for a normal end, and some state none.
	case "stop", "eos", "eos_token", "end_turn", "":
		return string(choice.Message.Content), nil
	case "content_filter":
		return "", refusal("a content filter stopped the reply")
	case "model_length":
		return "", outOfContext
	case "length":
		if r.SystemFingerprint == ollamaFingerprint && r.Usage.CompletionTokens < maxTokens {
			return "", outOfContext
		}
		return "", ErrCutOff
	default:
		return "", unknownStop(choice.FinishReason)
	}
}
