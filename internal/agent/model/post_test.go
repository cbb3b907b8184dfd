package model

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gavel/gavel/internal/config"
)

func serve(t *testing.T, handler http.HandlerFunc) config.Model {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	options := usual()
	options.BaseURL = server.URL + "/proxy"
	return options
}

// The requests are those that anthropic-sdk-go v2.27.0 and openai-go v3.111.0 make for the same call.
func TestRequestsAreThoseOfTheVendorsSDKs(t *testing.T) {
	for _, c := range []struct {
		open                func(config.Model, time.Duration) *Model
		path, version, body string
	}{
		{Anthropic, "/proxy/v1/messages", "2026-10-21", `{"max_tokens":64000,"messages":[{"content":[{"text":"first","type":"text"}],"role":"user"},
			{"content":[{"text":"reply","type":"text"}],"role":"assistant"},{"content":[{"text":"second","type":"text"}],"role":"user"}],"model":"m",
			"output_config":{"format":{"schema":` + schema + `,"type":"json_schema"}},"system":[{"text":"Judge it.","type":"text"}]}`},
		{OpenAI, "/proxy/chat/completions", "", `{"messages":[{"content":"Judge it.","role":"system"},{"content":"first","role":"user"},
			{"content":"reply","role":"assistant"},{"content":"second","role":"user"}],"model":"m","max_completion_tokens":64000,
			"response_format":{"json_schema":{"name":"answer","strict":true,"schema":` + schema + `},"type":"json_schema"}}`},
	} {
		options := serve(t, func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			var got, want any
			if json.Unmarshal(body, &got) != nil || json.Unmarshal([]byte(c.body), &want) != nil || !reflect.DeepEqual(got, want) {
				t.Errorf("sent %s", body)
			}
			if r.URL.Path != c.path || r.Header.Get("Anthropic-Version") != c.version || r.Header.Get("Content-Type") != "application/json" {
				t.Errorf("sent %v to %s", r.Header, r.URL)
			}
			fmt.Fprint(w, "{}")
		})
		if _, _, err := c.open(options, time.Minute).Ask(t.Context(), call); err == nil || !strings.HasPrefix(err.Error(), "m sent no ") {
			t.Errorf("an empty reply gave %v", err)
		}
	}
}

func TestWhatIsTriedAgain(t *testing.T) {
	for _, c := range []struct {
		status        int
		header, value string
		tries         int32
	}{
		{400, "Retry-After", "0", 1},
		{408, "Retry-After", "0", 3},
		{409, "Retry-After", "0.001", 3},
		{502, "Retry-After", "Mon, 02 Jan 2006 15:04:05 GMT", 3},
		{503, "X-Should-Retry", "false", 1},
		{429, "Retry-After", "3600", 1},
	} {
		var tries atomic.Int32
		options := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			tries.Add(1)
			w.Header().Set(c.header, c.value)
			http.Error(w, "<html>", c.status)
		})
		_, _, err := OpenAI(options, time.Minute).Ask(t.Context(), call)
		if want := fmt.Sprintf("m answered HTTP %d: no message", c.status); fmt.Sprint(err) != want || tries.Load() != c.tries {
			t.Errorf("%+v: got %v after %d tries", c, err, tries.Load())
		}
	}
}

func TestAReplyThatBreaksOffIsAskedForAgain(t *testing.T) {
	const reply = `{"choices": [{"message": {"content": "whole"}}]}`
	var tries atomic.Int32
	options := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", fmt.Sprint(len(reply)))
		if tries.Add(1) == 1 {
			fmt.Fprint(w, reply[:10])
			return
		}
		fmt.Fprint(w, reply)
	})
	if text, _, err := OpenAI(options, time.Minute).Ask(t.Context(), call); text != "whole" || err != nil {
		t.Errorf("got %q, %v", text, err)
	}
}
