package config

import (
	"strings"
	"testing"
)

func TestASectionThatCannotWorkIsRefused(t *testing.T) {
	agent := func(keys string) string { return "agents: [{name: a, " + keys + "}]" }
	model := func(keys string) string {
		return agent("roles: judge, openai: {model: m, api_key: secret-1, " + keys + "}")
	}
	buttons := func(slack, keys string) string {
		return "publishers: [{name: p, slack: {app_token: secret-1, " + slack + "}, " + keys + "}]"
	}
	const steps = "test_first: {test: a, write_test: b, change: c}"
	for text, want := range map[string]string{
		"agents: [{roles: judge, command: x}]":                           "agents.0: name is missing",
		agent("judges: j, command: x}, {name: a, judges: k, command: y"): `agents.1: name "a" is taken`,
		agent("roles: judge"):                                            "exactly one of",
		agent("command: x, " + steps):                                    "exactly one of",
		agent("command: x"):                                              "roles is missing",
		agent("command: x, roles: [judge, jury]"):                        `agents.0.roles.1: there is no role "jury"`,
		agent("preset: rough"):                                           "choose from claude-code",
		agent("preset: codex, roles: implementer"):                       "a preset cannot change files",
		agent("preset: ruff, roles: verifier"):                           "a linter can only be a judge",
		agent("roles: implementer, openai: {model: m}"):                  "a model alone cannot change files",
		agent("roles: owner, " + steps):                                  "only for the implementer",
		agent("test_first: {test: a}"):                                   "give all three",
		agent("judges: j, command: x, input: xml"):                       "choose json or prompt",
		agent("judges: j, command: x, both_orders: [a, A]"):              "two members",
		agent("judges: j, command: x, parallel: -1"):                     "give 1 or more",
		agent("judges: j, command: x, price: {input: 1}"):                "agents.0.price: give both",
		agent("judges: j, anthropic: {model: m}"):                        "api_key is missing",
		agent("judges: j, anthropic: {response_format: none}"):           "only for openai",
		model("base_url: 'secret-2@models'"):                             "base_url is not a URL",
		model("max_tokens: -1"):                                          "give 1 or more",
		model("max_tokens_field: tokens"):                                "choose max_completion_tokens",
		model("response_format: xml"):                                    "choose json_schema",
		model("retries: -1"):                                             "from 0 to 10",
		"budget: {cost_usd: NaN}":                                        "above 0",
		"people: [{name: po}, {name: PO}]":                               `people.1: name "PO" is listed twice`,
		"people: [{slack: U1}]":                                          "name is missing",
		"publishers: [{name: p}, {name: P}]":                             `publishers.1: name "P" is taken`,
		buttons("webhook_url: u", "events: request"):                     "publishers.0.slack: app_token needs a token",
		buttons("token: t", "events: decision"):                          "add request",
		buttons("token: t", "events: request"):                           "list them under people",
		"retention: 10ms":                                                ":1: retention: 10ms is too short",
	} {
		_, err := loadText(t, text)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret-") {
			t.Errorf("%s gave %v, want %q", text, err, want)
		}
	}
}
