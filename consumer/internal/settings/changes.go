package settings

import (
	"cmp"
	"encoding/json"
	"fmt"
	"log/slog"
	"maps"
	"strings"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/internal/lib/lists"
)

// logChanges logs what a new rulebook changes. It warns if a policy's version is lowered, or a pipeline is dropped,
// unlocked or taken over by the configuration file.
func logChanges(logger *slog.Logger, before, after aggregate.Rulebook) {
	// A log's first rulebook changes no rules.
	if before.Versions != nil && after.Versions != nil {
		if changes := differences(versionsOf(before), versionsOf(after)); changes != "" {
			log := logger.Info
			if !maps.Equal(before.Within(after).Versions, before.Versions) {
				log = logger.Warn
			}
			log("the rules for new reviews have changed", "changes", changes)
		}
	}
	for _, name := range lists.SortedKeys(before.Pipelines, after.Pipelines) {
		was, existed := before.Pipelines[name]
		is, exists := after.Pipelines[name]
		changes := differences(fieldsOf(was), fieldsOf(is))
		logger := logger
		if edit := after.Edits[name]; edit.Version != before.Edits[name].Version {
			logger = logger.With("by", edit.By, "version", edit.Version)
		}
		switch {
		case exists && before.Edits[name].InForce && !after.Edits[name].InForce:
			logger.Warn("the configuration file now names a pipeline, and replaces its administrator's settings", "pipeline", name, "changes", changes)
		case !exists:
			logger.Warn("a pipeline is dropped, so any sender may now choose its settings", "pipeline", name, "changes", changes)
		case !existed:
			logger.Info("a pipeline is added", "pipeline", name, "changes", changes)
		case was.Locked && !is.Locked:
			logger.Warn("a pipeline is unlocked, so any sender may now choose its settings", "pipeline", name, "changes", changes)
		case changes != "":
			logger.Info("a pipeline's settings have changed", "pipeline", name, "changes", changes)
		}
	}
}

func versionsOf(book aggregate.Rulebook) map[string]string {
	versions := map[string]string{"rules": fmt.Sprint(book.RulesVersion())}
	for name, version := range book.Versions {
		versions["policy "+name] = fmt.Sprint(version)
	}
	return versions
}

// fieldsOf returns the JSON of each setting that a pipeline has, so that a new setting needs no code here.
func fieldsOf(pipeline aggregate.Pipeline) map[string]string {
	fields := membersOf(pipeline)
	delete(fields, "settings")
	maps.Copy(fields, membersOf(pipeline.Settings))
	return fields
}

func membersOf(object any) map[string]string {
	var members map[string]json.RawMessage
	body, _ := json.Marshal(object) // cannot fail: the object was read from JSON
	_ = json.Unmarshal(body, &members)
	texts := map[string]string{}
	for name, value := range members {
		texts[name] = string(value)
	}
	return texts
}

// differences returns text such as "quorum: 3 -> 2; locked: true -> unset".
func differences(before, after map[string]string) string {
	var changes []string
	for _, name := range lists.SortedKeys(before, after) {
		if before[name] != after[name] {
			changes = append(changes, fmt.Sprintf("%s: %.500s -> %.500s", name, cmp.Or(before[name], "unset"), cmp.Or(after[name], "unset")))
		}
	}
	return strings.Join(changes, "; ")
}
