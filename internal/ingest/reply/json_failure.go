package reply

import (
	"cmp"
	"slices"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/jsondoc"
)

// failureIn returns the cause if the object says that the judge did not finish, or "".
func failureIn(object *jsondoc.Node) string {
	stop := events.Fold(cmp.Or(object.Get("finish_reason").Text(), object.Get("stop_reason").Text()))
	status := events.Fold(object.Get("status").Text())
	switch message := errorText(object.Get("error")); {
	case message != "":
		return "The judge reported an error: " + message
	case stop == "length" || stop == "max_tokens" || object.Get("truncated").Text() == "true":
		return "The reply was cut off at the token limit."
	case slices.Contains([]string{"content_filter", "refusal", "schema_enforcement_failed", "model_context_window_exceeded", "pause_turn"}, stop):
		return "The reply was stopped, for the reason " + stop + "."
	case slices.Contains([]string{"incomplete", "in_progress", "running", "skipped"}, status), status != "none" && events.StanceOf(status) == events.StanceFailed:
		return "The judge reported the status " + status + "."
	case object.Has("score") && object.Get("verdict").Text() == "":
		// In an object with only a score, "success" and "errors" describe the work, not the judge. Its low score must still count.
		return ""
	}
	return flaggedFailure(object)
}

// flaggedFailure reads the members that a script around a judge sets when it falls back on a default verdict.
func flaggedFailure(object *jsondoc.Node) string {
	for _, flag := range []struct{ name, value string }{
		{"is_error", "true"}, {"timed_out", "true"}, {"skipped", "true"}, {"success", "false"}, {"ok", "false"}, {"completed", "false"},
	} {
		if events.Fold(object.Get(flag.name).Text()) == flag.value {
			return "The judge reported " + flag.name + ": " + flag.value + "."
		}
	}
	for _, entry := range slices.Concat(object.Get("errors").Elements(), object.Get("refusal").Elements()) {
		if message := errorText(entry); message != "" && !IsFinding(entry) {
			return "The judge reported an error: " + message
		}
	}
	return ""
}

// errorText returns the text of an error, or "" for a value that says there was none.
func errorText(value *jsondoc.Node) string {
	message := cmp.Or(value.Get("message").Text(), value.Get("code").Text(), value.Get("type").Text(), value.Text())
	if slices.Contains([]string{"false", "0", "none", "null"}, events.Fold(message)) || events.Fold(message) == "" {
		return ""
	}
	return message
}
