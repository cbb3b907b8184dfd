package terminal

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/consumer"
	"github.com/gavel/gavel/internal/lib/lists"
	doc "github.com/gavel/gavel/internal/report/document"
	"github.com/gavel/gavel/internal/server/view"
)

// PipelineFile returns settings as YAML that `gavel pipeline set` reads. Each value is JSON, so no text can change its type.
func PipelineFile(v consumer.PipelineVersion) string {
	var text strings.Builder
	if v.Source == consumer.SourceFile {
		fmt.Fprintf(&text, "# %s, from the service's configuration file\nversion: 0\n", v.Name)
	} else {
		fmt.Fprintf(&text, "# %s, set by %q at %s\nversion: %d\n", v.Name, v.By, v.At.Format(time.RFC3339), v.Version)
	}
	values := view.SettingValues(v)
	for _, key := range lists.SortedKeys(values) {
		fmt.Fprintf(&text, "%s: %s\n", key, values[key])
	}
	return text.String()
}

// Pipelines returns a table with a row for each pipeline.
func Pipelines(all []consumer.PipelineVersion) doc.Document {
	rows := lists.Map(all, func(v consumer.PipelineVersion) []doc.Line {
		settings := v.Settings.Settings
		return append([]doc.Line{doc.Text(v.Name), doc.Text(cmp.Or(settings.Policy, aggregate.DefaultPolicy)), doc.Text(strings.Join(settings.Judges, ", "))}, origin(v)...)
	})
	return doc.New(nil, doc.Table([]string{"Pipeline", "Policy", "Judges", "Version", "Set by", "At"}, rows))
}

// PipelineHistory returns a table that says what each version changed.
func PipelineHistory(history []consumer.PipelineVersion) doc.Document {
	var rows [][]doc.Line
	for _, v := range view.PipelineHistoryOf(history).Versions {
		changes := lists.Map(v.Changes, func(c view.SettingChange) string { return fmt.Sprintf("%s: %.200s", c.Key, cmp.Or(c.Now, "unset")) })
		if v.Settings == nil {
			changes = []string{"deleted"}
		}
		rows = append(rows, append(origin(v.Plain()), doc.Text(strings.Join(changes, "; "))))
	}
	return doc.New(nil, doc.Table([]string{"Version", "Set by", "At", "Changes"}, rows))
}

func origin(v consumer.PipelineVersion) []doc.Line {
	cells := []doc.Line{doc.Text("-"), doc.Text(cmp.Or(v.By, "the file")), doc.Text("-")}
	if v.Version > 0 {
		cells[0] = doc.Text(strconv.Itoa(v.Version))
	}
	if !v.At.IsZero() {
		cells[2] = doc.Text(v.At.Format(time.RFC3339))
	}
	return cells
}
