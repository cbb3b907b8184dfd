package reply

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/jsondoc"
	"github.com/gavel/gavel/internal/lib/lists"
)

// Session collects the JSON that a coding agent prints about its run, and finds the agent's last message in it.
// It knows Claude Code's and Gemini CLI's json and stream-json formats, and the events of "codex exec --json".
type Session struct {
	message strings.Builder
	// finished is set if the output so far ends in a result. failure is the cause if the run failed.
	finished bool
	failure  string
	// lastError is an error that the agent may still recover from.
	lastError string
	usage     *events.Usage
}

// StartsSession reports whether an object is the first that one of the coding agents prints.
func StartsSession(event *jsondoc.Node) bool {
	if event.Has(VerdictKeys...) || event.Has("specversion") {
		return false
	}
	switch event.Get("type").Text() {
	case "result":
		return event.Has("subtype", "is_error", "status", "result")
	case "system", "assistant", "user", "rate_limit_event", "init":
		return event.Has("session_id", "subtype", "message")
	case "thread.started", "turn.started", "turn.failed", "item.started", "item.completed":
		return true
	case "message":
		return event.Has("role") && event.Get("content").Text() != ""
	case "error":
		return event.Has("message", "error")
	case "":
		return isGeminiResult(event)
	}
	return false
}

func isGeminiResult(event *jsondoc.Node) bool {
	if event.Has("judge", "item", "review", "findings") {
		return false
	}
	hasResponse := event.Has("response") && !event.Get("response").IsObject()
	return hasResponse && (event.Has("stats", "session_id", "error") || countMembers(event) == 1) || event.Get("error").Has("type") && event.Get("error").Has("message")
}

func countMembers(object *jsondoc.Node) (n int) {
	for range object.Members() {
		n++
	}
	return n
}

// Add takes the next object. Only the agent's own messages count, never its reasoning or the output of its tools.
func (s *Session) Add(event *jsondoc.Node) {
	s.addUsage(event)
	switch event.Get("type").Text() {
	case "":
		if isGeminiResult(event) {
			s.setMessage(event.Get("response").Text())
			s.finish(errorIn(event))
		}
	case "result":
		s.addResult(event)
	case "assistant", "turn.started":
		s.finished = false
	case "item.completed":
		if event.Get("item", "type").Text() == "agent_message" {
			s.setMessage(event.Get("item", "text").Text())
		}
	case "turn.completed":
		s.finish("")
	case "turn.failed":
		s.finish(cmp.Or(errorIn(event), "the turn failed"))
	case "message":
		if event.Get("role").Text() == "assistant" {
			s.finished = false
			s.message.WriteString(event.Get("content").Text())
		}
	case "tool_use":
		// What Gemini said before it used a tool was not its answer.
		s.message.Reset()
	case "error":
		s.lastError = cmp.Or(event.Get("message").Text(), errorIn(event))
		// Gemini reports that it has run out of turns in this way, and may still end with a successful result.
		if event.Get("severity").Text() == "error" {
			s.failure = s.lastError
		}
	}
}

func (s *Session) addResult(event *jsondoc.Node) {
	if status := event.Get("status").Text(); status != "" && !event.Has("subtype") {
		if status != "success" {
			s.failure = cmp.Or(errorIn(event), s.lastError, status)
		}
		s.finish("")
		return
	}
	s.setMessage(cmp.Or(string(event.Get("structured_output").JSON()), event.Get("result").Text()))
	subtype := cmp.Or(event.Get("subtype").Text(), "success")
	stop := event.Get("stop_reason").Text()
	ending := cmp.Or(event.Get("terminal_reason").Text(), "completed")
	switch {
	case subtype != "success":
		causes := append([]string{subtype}, lists.Map(event.Get("errors").Elements(), (*jsondoc.Node).Text)...)
		s.finish(strings.Join(causes, ": "))
	case event.Get("is_error").Text() == "true":
		s.finish(cmp.Or(event.Get("result").Text(), "it gave no cause"))
	// tool_use can be a normal end, because structured output arrives as a tool call.
	case !slices.Contains([]string{"", "end_turn", "stop_sequence", "tool_use"}, stop):
		s.finish("the model stopped with " + stop)
	case ending != "completed":
		s.finish("the run ended with " + ending)
	default:
		s.finish("")
	}
}

func errorIn(event *jsondoc.Node) string {
	failure := event.Get("error")
	return cmp.Or(failure.Get("message").Text(), failure.Text(), string(failure.JSON()))
}

func (s *Session) setMessage(text string) {
	s.message.Reset()
	s.message.WriteString(text)
}

// CutOff records that an event is incomplete, so that the output may lack its end.
func (s *Session) CutOff() { s.finished = false }

// finish records a result. A later result does not undo a failure.
func (s *Session) finish(failure string) {
	s.finished = true
	s.failure = cmp.Or(s.failure, failure)
}

// Result returns the agent's last message, or else the reason why the run counts as failed.
func (s *Session) Result() (message, failure string) {
	switch {
	case s.failure != "":
		return "", "The agent failed: " + s.failure
	case !s.finished:
		return "", "The agent failed: " + cmp.Or(s.lastError, "its output ends before its result")
	case strings.TrimSpace(s.message.String()) == "":
		return "", "The agent failed: it finished without an answer"
	}
	return s.message.String(), ""
}
