package model

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/gavel/gavel/internal/agent/model/standin"
	"github.com/gavel/gavel/internal/config"
)

const schema = `{"properties":{"reasoning":{"type":"string"},"choice":{"type":"string"}}}`

var call = Call{System: "Judge it.", Turns: []string{"first", "reply", "second"}, Schema: json.RawMessage(schema)}

// onBoth runs a test against a stand-in for each API.
func onBoth(t *testing.T, options config.Model, replies []standin.Reply, test func(*testing.T, *Model, *standin.Server)) {
	t.Run("anthropic", func(t *testing.T) {
		server := standin.Start(t, replies...)
		options.BaseURL = server.Anthropic
		test(t, Anthropic(options, time.Minute), server)
	})
	t.Run("openai", func(t *testing.T) {
		server := standin.Start(t, replies...)
		options.BaseURL = server.OpenAI
		test(t, OpenAI(options, time.Minute), server)
	})
}

func usual() config.Model {
	return config.Model{Model: "m", APIKey: standin.Key, MaxTokens: 64000, Retries: new(2)}
}

func TestReplies(t *testing.T) {
	wrongKey := usual()
	wrongKey.APIKey = "sk-wrong"
	const discarded = "so its reply was discarded; run the review again, or try another model"
	type replies = []standin.Reply
	for name, c := range map[string]struct {
		options    config.Model
		replies    replies
		text, fail string
		requests   int
	}{
		"retried":    {usual(), replies{standin.RateLimited(), standin.Overloaded(), standin.Text("{}")}, "{}", "<nil>", 3},
		"limited":    {usual(), replies{standin.RateLimited()}, "", "m answered HTTP 429: Rate limit reached", 3},
		"overloaded": {usual(), replies{standin.Overloaded()}, "", ": Overloaded", 3},
		"refused":    {usual(), replies{standin.Refusal("No.")}, "", "m refused to answer (try another model for this seat): No.", 1},
		"cut off":    {usual(), replies{standin.CutOff(`{"rea`)}, "", ErrCutOff.Error(), 1},
		"discarded":  {usual(), replies{standin.Stopped("{}", "schema_enforcement_failed", "error")}, "", discarded, 1},
		"unknown":    {usual(), replies{standin.Stopped("{}", "pause_turn", "insufficient_system_resource")}, "", discarded, 1},
		"wrong key":  {wrongKey, replies{standin.Text("{}")}, "", "[api_key]", 1},
		"silent":     {usual(), replies{standin.Silence()}, "", "m did not answer within 50ms", 0},
	} {
		t.Run(name, func(t *testing.T) {
			onBoth(t, c.options, c.replies, func(t *testing.T, model *Model, server *standin.Server) {
				if name == "silent" {
					model.timeout = 50 * time.Millisecond
				}
				text, _, err := model.Ask(t.Context(), call)
				if message := fmt.Sprint(err); text != c.text || !strings.HasSuffix(message, c.fail) || strings.Contains(message, c.options.APIKey) {
					t.Errorf("got %q, %v", text, err)
				}
				if got := len(server.Requests()); c.requests > 0 && got != c.requests {
					t.Errorf("made %d requests, want %d", got, c.requests)
				}
			})
		})
	}
}

func TestRequestAsksForStructuredOutput(t *testing.T) {
	onBoth(t, usual(), []standin.Reply{standin.Text("{}")}, func(t *testing.T, model *Model, server *standin.Server) {
		if _, _, err := model.Ask(t.Context(), call); err != nil {
			t.Fatal(err)
		}
		request := server.Requests()[0]
		for _, want := range []string{`"schema":` + schema, `"type":"json_schema"`, "Judge it.", `"role":"assistant"`, "second", "64000"} {
			if !strings.Contains(request, want) {
				t.Errorf("%s lacks %s", request, want)
			}
		}
	})
}

func TestKeysInTheEnvironmentAreNotSent(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", standin.Key)
	t.Setenv("ANTHROPIC_API_KEY", standin.Key)
	keyless := usual()
	keyless.APIKey = ""
	onBoth(t, keyless, []standin.Reply{standin.Text("{}")}, func(t *testing.T, model *Model, _ *standin.Server) {
		if _, _, err := model.Ask(t.Context(), call); err == nil || !strings.Contains(err.Error(), "401") {
			t.Errorf("got %v", err)
		}
	})
}

func TestAWebPageInPlaceOfTheAPI(t *testing.T) {
	page := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>") }))
	defer page.Close()
	options := usual()
	options.BaseURL = page.URL
	for _, model := range []*Model{Anthropic(options, time.Minute), OpenAI(options, time.Minute)} {
		if _, _, err := model.Ask(t.Context(), call); err == nil || !strings.Contains(err.Error(), "base_url") {
			t.Errorf("got %v", err)
		}
	}
}
