package view

import (
	"encoding/json"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/consumer"
	"github.com/gavel/gavel/internal/config"
	"github.com/gavel/gavel/internal/lib/lists"
	doc "github.com/gavel/gavel/internal/report/document"
)

// PipelineVersion is a version of a pipeline's settings, with the keys that they have in the configuration file.
type PipelineVersion struct {
	consumer.PipelineVersion
	Settings *config.PipelineJSON `json:"settings,omitzero"`
	// Changes are set in a history.
	Changes []SettingChange `json:"changes,omitempty"`
}

// SettingChange is a key that differs from the version before. Each value is one line of JSON, or empty if the key is unset.
type SettingChange struct {
	Key string `json:"key"`
	Was string `json:"was,omitempty"`
	Now string `json:"now,omitempty"`
}

// PipelineVersions is a list of pipelines, or one pipeline's history.
type PipelineVersions struct {
	Versions []PipelineVersion `json:"versions"`
}

// PipelineVersionOf returns the version as people and HTTP clients see it.
func PipelineVersionOf(v consumer.PipelineVersion) PipelineVersion {
	return PipelineVersion{PipelineVersion: v, Settings: (*config.PipelineJSON)(v.Settings)}
}

// Plain undoes PipelineVersionOf.
func (v PipelineVersion) Plain() consumer.PipelineVersion {
	v.PipelineVersion.Settings = (*aggregate.Pipeline)(v.Settings)
	return v.PipelineVersion
}

// PipelineHistoryOf takes a pipeline's versions, the oldest first, and adds what each changed.
func PipelineHistoryOf(history []consumer.PipelineVersion) (list PipelineVersions) {
	var before map[string]string
	for _, v := range history {
		entry := PipelineVersionOf(v)
		after := SettingValues(v)
		for _, key := range lists.SortedKeys(before, after) {
			if before[key] != after[key] {
				entry.Changes = append(entry.Changes, SettingChange{key, before[key], after[key]})
			}
		}
		list.Versions = append(list.Versions, entry)
		before = after
	}
	return list
}

// SettingValues returns each setting as one line of JSON, by its key.
func SettingValues(v consumer.PipelineVersion) map[string]string {
	var members map[string]jsontext.Value
	body, _ := json.Marshal((*config.PipelineJSON)(v.Settings)) // they were read from JSON
	_ = json.Unmarshal(body, &members)
	values := map[string]string{}
	for key, value := range members {
		// Format also undoes the HTML escapes that encoding/json adds, so that && in a rule stays readable.
		_ = value.Format(jsontext.SpaceAfterColon(true), jsontext.SpaceAfterComma(true))
		values[key] = string(doc.EscapeControls(value))
	}
	return values
}
