package standin

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
)

// OllamaContext is the number of tokens that the stand-in for Ollama reads at most.
const OllamaContext = 4096

// chatRequest is the part of a Chat Completions request that compatible servers treat differently.
type chatRequest struct {
	MaxCompletionTokens int `json:"max_completion_tokens"`
	ResponseFormat      struct {
		Type string `json:"type"`
	} `json:"response_format"`
	Messages []struct {
		Role    string `json:"role"`
		Content string `json:"content"`
	} `json:"messages"`
}

// compatible changes a scripted reply to imitate the named OpenAI-compatible server, with that server's own errors.
func compatible(server string, r *http.Request, body []byte, scripted response) response {
	var request chatRequest
	if err := json.Unmarshal(body, &request); err != nil {
		return failure(400, 400, "invalid_request_error", err.Error())[openAI]
	}
	failed := scripted.status >= http.StatusBadRequest
	switch {
	case server == "mistral" && request.MaxCompletionTokens != 0:
		return response{422, `{"object":"error","message":{"detail":[{"type":"extra_forbidden","loc":["body","max_completion_tokens"],` +
			`"msg":"Extra inputs are not permitted","input":16000}]},"type":"invalid_request_error","param":null,"code":null}`}
	case server == "deepseek" && request.ResponseFormat.Type == "json_schema":
		return failure(400, 400, "invalid_request_error", "This response_format type is unavailable now")[openAI]
	case server == "azure" && !r.URL.Query().Has("api-version"):
		return response{404, `{"error":{"code":"404","message":"Resource not found"}}`}
	case server == "azure" && r.Header.Get("Api-Key") != Key:
		return response{401, `{"error":{"code":"401","message":"Access denied due to invalid subscription key or wrong API endpoint."}}`}
	case server == "gemini" && failed:
		return response{scripted.status, "[" + scripted.body + "]"}
	case server == "openrouter" && failed:
		return response{200, strings.Replace(scripted.body, `"code":null`, fmt.Sprintf(`"code":%d`, scripted.status), 1)}
	case server == "ollama" && !failed:
		usage := fmt.Sprintf(`{"system_fingerprint":"fp_ollama","usage":{"prompt_tokens":%d,"completion_tokens":9},`, request.tokensThatOllamaReads())
		return response{scripted.status, strings.Replace(scripted.body, "{", usage, 1)}
	}
	return scripted
}

// tokensThatOllamaReads imitates how Ollama truncates a prompt, at three bytes per token. It drops the oldest messages until the
// rest fit, but keeps the system message and the last message. If those are still too long, it cuts them to half the context.
func (c chatRequest) tokensThatOllamaReads() int {
	tokens := 0
	for _, message := range c.Messages {
		tokens += len(message.Content) / 3
	}
	for i, message := range c.Messages {
		if tokens > OllamaContext && message.Role != "system" && i < len(c.Messages)-1 {
			tokens -= len(message.Content) / 3
		}
	}
	if tokens > OllamaContext {
		return OllamaContext/2 + 2
	}
	return tokens
}
