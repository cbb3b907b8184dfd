package config

import (
	"strings"
	"testing"

	"github.com/gavel/gavel/aggregate"
)

func TestHTTPErrorsNameTheFixAndNoSecret(t *testing.T) {
	const token = "name: a, token: secret-0123456789abcdef, "
	for text, want := range map[string]string{
		"public_url: gavel.example.com":                                      "http.public_url: expected a URL",
		"public_url: 'https://me:secret-1@example.com'":                      "no password",
		"allowed_hosts: ['gavel:8080']":                                      "allowed_hosts.0",
		"tokens: [{name: a, token: secret-1, access: read}]":                 "at least 16",
		"tokens: [{name: a, access: read}]":                                  "at least 16",
		"tokens: [{" + token + "pipelines: p}]":                              "no access",
		"tokens: [{" + token + "access: root}]":                              "choose from",
		"tokens: [{" + token + "access: read, pipelines: []}]":               "the list is empty",
		"tokens: [{" + token + "access: read, pipelines: '*'}]":              "only letters",
		"tokens: [{" + token + "access: read, sender: a}]":                   "add write",
		"tokens: [{" + token + "access: [write, override], sender: a}]":      "cannot override",
		"tokens: [{" + token + "access: write, sender: authority.alice}]":    "set person",
		"tokens: [{" + token + "access: read}, {" + token + "access: read}]": "tokens.1.name",
	} {
		_, err := Parse("gavel.yaml", "http: {"+text+"}", aggregate.New())
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret-") {
			t.Errorf("%s gave %v, want %q", text, err, want)
		}
	}
}
