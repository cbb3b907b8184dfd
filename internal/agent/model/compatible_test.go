package model

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/gavel/gavel/internal/agent/model/standin"
)

func TestCompatibleServers(t *testing.T) {
	type replies = []standin.Reply
	good := standin.Text("{}")
	for name, c := range map[string]struct {
		server, query, field, format string
		replies                      replies
		fail                         string
	}{
		"Mistral by default":  {server: "mistral", replies: replies{good}, fail: "max_tokens_field; Mistral needs max_tokens"},
		"Mistral, set":        {server: "mistral", field: "max_tokens", replies: replies{good}},
		"DeepSeek by default": {server: "deepseek", replies: replies{good}, fail: "response_format; DeepSeek needs json_object"},
		"DeepSeek, set":       {server: "deepseek", format: "json_object", replies: replies{good}},
		"Gemini fails":        {server: "gemini", replies: replies{standin.RateLimited()}, fail: "HTTP 429: Rate limit reached"},
		"OpenRouter fails":    {server: "openrouter", replies: replies{standin.Overloaded()}, fail: "HTTP 503: Overloaded"},
		"OpenRouter recovers": {server: "openrouter", replies: replies{standin.RateLimited(), good}},
		"Azure":               {server: "azure", query: "?api-version=2024-10-21", replies: replies{good}},
		"Azure, no version":   {server: "azure", replies: replies{good}, fail: "base_url"},
		"Ollama":              {server: "ollama", replies: replies{good}},
		"Ollama runs out":     {server: "ollama", replies: replies{standin.CutOff("{")}, fail: "OLLAMA_CONTEXT_LENGTH"},
	} {
		options := usual()
		options.Retries = new(1)
		options.BaseURL = standin.Start(t, c.replies...).Compatible(c.server) + c.query
		options.MaxTokensField = c.field
		options.ResponseFormat = c.format
		text, _, err := OpenAI(options, time.Minute).Ask(t.Context(), call)
		if (text == "{}") != (c.fail == "") || (err == nil) != (c.fail == "") || !strings.Contains(fmt.Sprint(err), c.fail) {
			t.Errorf("%s: got %q, %v", name, text, err)
		}
	}
}

func TestSettingsChangeTheRequest(t *testing.T) {
	for format, want := range map[string]string{"json_object": `,"response_format":{"type":"json_object"}}`, "none": `"second"}]}`} {
		server := standin.Start(t, standin.Text("{}"))
		options := usual()
		options.BaseURL = server.OpenAI
		options.MaxTokensField = "max_tokens"
		options.ResponseFormat = format
		_, _, err := OpenAI(options, time.Minute).Ask(t.Context(), call)
		if got := server.Requests()[0]; err != nil || !strings.HasPrefix(got, `{"model":"m","max_tokens":64000,"messages"`) || !strings.HasSuffix(got, want) {
			t.Errorf("%s: sent %s, %v", format, got, err)
		}
	}
}

func TestRepliesWithStatus200(t *testing.T) {
	for body, want := range map[string]string{
		`{"error":"model is loading"}`: "m reported an error: model is loading",
		`{"choices":[{"message":{"content":"{}"},"finish_reason":"error","error":{"code":402,"message":"No credit"}}]}`:                "m answered HTTP 402: No credit",
		`{"choices":[{"message":{"content":"{}"},"finish_reason":"model_length"}]}`:                                                    "m ran out of context",
		`{"error":null,"choices":[{"message":{"content":"{}"},"finish_reason":"eos"}]}`:                                                "{}<nil>",
		`{"choices":[{"message":{"content":[{"type":"thinking","thinking":[]},{"type":"text","text":"{}"}]},"finish_reason":"stop"}]}`: "{}<nil>",
	} {
		options := serve(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body) })
		if text, _, err := OpenAI(options, time.Minute).Ask(t.Context(), call); !strings.HasPrefix(text+fmt.Sprint(err), want) {
			t.Errorf("%s: got %q, %v", body, text, err)
		}
	}
}

func TestAPromptThatOllamaCutsGetsNoAnswer(t *testing.T) {
	const line = "+\tif err := rows.Scan(&user.ID); err != nil { // The name may be empty.\n"
	text := func(tokens int) string { return strings.Repeat(line, 3*tokens/len(line)) }
	for name, c := range map[string]struct {
		turns []string
		cut   bool
	}{
		"fits":                 {[]string{text(4000)}, false},
		"just too long":        {[]string{text(4200)}, true},
		"far too long":         {[]string{text(100_000)}, true},
		"dropped for a repair": {[]string{text(3900), text(300), "Correct it."}, true},
		"without spaces":       {[]string{strings.Repeat("这个函数没有检查错误", 1500)}, true},
	} {
		options := usual()
		options.BaseURL = standin.Start(t, standin.Text("{}")).Compatible("ollama")
		reply, _, err := OpenAI(options, time.Minute).Ask(t.Context(), Call{System: call.System, Turns: c.turns, Schema: call.Schema})
		if (reply == "") != c.cut || strings.Contains(fmt.Sprint(err), "OLLAMA_CONTEXT_LENGTH") != c.cut {
			t.Errorf("%s: got %q, %v", name, reply, err)
		}
	}
	slightlyLong := Call{Turns: []string{text(4200)}}
	if checkWholePrompt(slightlyLong, 4096, ollamaFingerprint) == nil || checkWholePrompt(slightlyLong, 4096, "") != nil {
		t.Error("a prompt that exactly fills the context counts as cut on Ollama, and only there")
	}
}

func TestAKeyDoesNotFollowARedirectToAnotherHost(t *testing.T) {
	target := standin.Start(t, standin.Text("{}")).Compatible("azure") + "/chat/completions?api-version=1"
	options := serve(t, func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, target, http.StatusTemporaryRedirect)
	})
	options.BaseURL += "?api-version=1"
	if _, _, err := OpenAI(options, time.Minute).Ask(t.Context(), call); !strings.Contains(fmt.Sprint(err), "invalid subscription key") {
		t.Errorf("got %v", err)
	}
}
