//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
)

// configure writes the workers' configuration: the site's base, the two pipelines that have settings, and a publisher
// for each pipeline, so that the workers have several to share.
func (s *site) configure(passing string) error {
	own := fmt.Sprintf("pipelines:\n  %s: {policy: vote, params: {pass: [%s]}}\n  %s: {retention: %s}\n", settingsPipeline, passing, expiringPipeline, s.retention)
	config := strings.Replace(s.baseConfig, "pipelines:\n", own, 1) + "\npublishers:\n"
	for _, pipeline := range pipelines {
		config += fmt.Sprintf("  - {name: %s, pipelines: [%[1]s], events: [decision], webhook: {url: %q}}\n", pipeline, s.hook.server.URL)
	}
	// A worker may be starting, and must not read half of the file.
	if err := os.WriteFile(s.config+".new", []byte(config), 0o600); err != nil {
		return err
	}
	return os.Rename(s.config+".new", s.config)
}

// settingsInForce maps each partition to the label that currently passes in settingsPipeline.
type settingsInForce map[string]string

// read takes in a record of settings, and returns 1 if it changes the label.
func (s settingsInForce) read(m message) (changes int) {
	var record struct {
		Pipelines map[string]struct {
			Settings struct{ Params struct{ Pass [1]string } }
		}
	}
	tokens := strings.Split(m.subject, ".")
	if len(tokens) != 4 || tokens[3] != "settings" || json.Unmarshal(m.body, &record) != nil {
		return 0
	}
	partition := tokens[2]
	passing := record.Pipelines[settingsPipeline].Settings.Params.Pass[0]
	if s[partition] != "" && s[partition] != passing {
		changes = 1
	}
	s[partition] = passing
	return changes
}

// passing returns the label for an event of settingsPipeline, and otherwise "".
func (s settingsInForce) passing(m message) string {
	if m.pipeline() != settingsPipeline {
		return ""
	}
	return s[strings.Split(m.subject, ".")[2]]
}
