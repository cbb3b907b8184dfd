package reply

import (
	"strings"
	"testing"

	"github.com/gavel/gavel/internal/lib/jsondoc"
)

func object(t *testing.T, text string) *jsondoc.Node {
	t.Helper()
	node, err := jsondoc.Parse([]byte(text))
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return node
}

func TestOnlyAFinishedSessionHasAnAnswer(t *testing.T) {
	const (
		claude  = `{"type": "result", "subtype": "success", "result": "OK"}`
		codex   = `{"type": "item.completed", "item": {"type": "agent_message", "text": "OK"}}`
		turnEnd = `{"type": "turn.completed"}`
		gemini  = `{"type": "message", "role": "assistant", "content": "OK"}`
		success = `{"type": "result", "status": "success"}`
	)
	for _, c := range []struct {
		events []string
		// cause is a part of the failure. It is empty if the answer is "OK".
		cause string
	}{
		{events: []string{claude}},
		{events: []string{`{"type": "error", "message": "reconnecting"}`, codex, turnEnd}},
		{events: []string{gemini, `{"type": "tool_use"}`, gemini, success}},
		{events: []string{codex, `{"type": "item.completed", "item": {"type": "reasoning", "text": "Hmm"}}`, turnEnd}},
		{[]string{codex}, "ends before its result"},
		{[]string{codex, turnEnd, `{"type": "turn.started"}`}, "ends before its result"},
		{[]string{claude, `{"type": "assistant"}`}, "ends before its result"},
		{[]string{`{"type": "turn.failed"}`, codex, turnEnd}, "the turn failed"},
		{[]string{gemini, `{"type": "error", "severity": "error", "message": "out of turns"}`, success}, "out of turns"},
		{[]string{gemini, `{"type": "tool_use"}`, success}, "without an answer"},
		{[]string{`{"type": "result", "result": "OK", "stop_reason": "max_tokens"}`}, "max_tokens"},
		{[]string{`{"type": "result", "result": "OK", "terminal_reason": "aborted"}`}, "aborted"},
	} {
		var session Session
		for _, event := range c.events {
			session.Add(object(t, event))
		}
		message, failure := session.Result()
		if (message == "OK") != (c.cause == "") || !strings.Contains(failure, c.cause) {
			t.Errorf("%s: got %q and the failure %q", c.events, message, failure)
		}
	}
}
