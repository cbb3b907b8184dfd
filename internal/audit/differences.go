package audit

import (
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/events/wording"
	"github.com/gavel/gavel/internal/lib/lists"
)

// Difference is one figure that a replay did not reproduce. The values are JSON, clipped.
type Difference struct {
	Field    string `json:"field"`
	Stored   string `json:"stored"`
	Replayed string `json:"replayed"`
}

// differ lists the differences between two sets of figures.
type differ struct {
	// cut says that the stored output was truncated, and so may lack the ends of texts, lists and tables.
	cut   bool
	found []Difference
}

func differences(stored, replayed []byte, cut bool) ([]Difference, error) {
	var a, b any
	if err := errors.Join(json.Unmarshal(stored, &a), json.Unmarshal(replayed, &b)); err != nil {
		return nil, err
	}
	d := differ{cut: cut}
	d.compare("", a, b)
	return d.found, nil
}

func (d *differ) compare(path string, stored, replayed any) {
	const most = 20
	if len(d.found) == most || reflect.DeepEqual(stored, replayed) || d.cut && shortened(stored, replayed) {
		return
	}
	switch replayed := replayed.(type) {
	case map[string]any:
		if stored, ok := stored.(map[string]any); ok {
			for _, name := range lists.SortedKeys(stored, replayed) {
				d.compare(strings.TrimPrefix(path+"."+name, "."), stored[name], replayed[name])
			}
			return
		}
	case []any:
		if stored, ok := stored.([]any); ok && (len(stored) == len(replayed) || d.cut && len(stored) < len(replayed)) {
			for i := range stored {
				d.compare(fmt.Sprintf("%s[%d]", path, i), stored[i], replayed[i])
			}
			return
		}
	}
	d.found = append(d.found, Difference{Field: path, Stored: show(stored), Replayed: show(replayed)})
}

// shortened reports whether events.Event.Fit could have made stored from replayed.
func shortened(stored, replayed any) bool {
	start, isText := stored.(string)
	whole, _ := replayed.(string)
	start, marked := strings.CutSuffix(start, "…")
	return stored == nil || isText && marked && len(start) >= events.MaxNameBytes && strings.HasPrefix(whole, start)
}

func show(value any) string {
	const longest = 200
	text, _ := json.Marshal(value, tolerant) // cannot fail: the value was read from JSON
	return wording.ClipBytes(string(text), longest)
}
