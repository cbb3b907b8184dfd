package model

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"

	"github.com/gavel/gavel/internal/lib/jsondoc"
)

// failureIn returns the error that a response reports, if any, and the HTTP status to decide on a retry by. That status
// may come from the body: OpenRouter sends 200 before the model has finished, and reports a later failure there.
func failureIn(status int, body []byte) (int, error) {
	root, _ := jsondoc.Parse(body) // nil for a body that is not JSON
	root = root.First()            // Gemini wraps its errors in a list
	failure := cmp.Or(root.Get("error"), root.Get("choices").First().Get("error"))
	message := cmp.Or(failure.Get("message").Text(), failure.Text())
	if status >= http.StatusBadRequest {
		return status, statusError(status, cmp.Or(message, mistralMessage(root)))
	}
	code, _ := failure.Get("code").Number()
	switch {
	case code >= http.StatusBadRequest && code < 600:
		return int(code), statusError(int(code), message)
	case message != "":
		return status, fmt.Errorf("reported an error: %s", message)
	}
	return status, nil
}

// mistralMessage reads an error that has no "error" member. Its message is a text, or a list of the invalid fields.
func mistralMessage(root *jsondoc.Node) string {
	message := cmp.Or(root.Get("message"), root.Get("detail"))
	if message.IsObject() || message.IsArray() {
		return string(message.JSON())
	}
	return message.Text()
}

// statusError returns the error for a failed response. The remedy goes before the server's message, so that clipping a long one keeps it.
func statusError(status int, message string) error {
	invalid := status == http.StatusBadRequest || status == http.StatusUnprocessableEntity
	remedy := ""
	switch {
	case status == http.StatusUnauthorized:
		remedy = " (check the agent's api_key)"
	case status == http.StatusNotFound:
		remedy = " (check the agent's model and base_url)"
	case invalid && strings.Contains(message, "max_completion_tokens"):
		remedy = " (check the agent's max_tokens_field; Mistral needs max_tokens there)"
	case invalid && (strings.Contains(message, "response_format") || strings.Contains(message, "json_schema")):
		remedy = " (check the agent's response_format; DeepSeek needs json_object there)"
	}
	return fmt.Errorf("answered HTTP %d%s: %s", status, remedy, cmp.Or(message, "no message"))
}

func unreadable(err error) error {
	return fmt.Errorf("did not answer as the API does (check the agent's base_url): %w", err)
}

func refusal(explanation string) error {
	return fmt.Errorf("refused to answer (try another model for this seat): %s", cmp.Or(explanation, "it gave no reason"))
}

func unknownStop(reason string) error {
	return fmt.Errorf("stopped for the reason %.80q, so its reply was discarded; run the review again, or try another model", reason)
}
