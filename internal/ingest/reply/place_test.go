package reply

import (
	"fmt"
	"testing"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/jsondoc"
)

func TestASentenceGivesOnlyItsOwnPlace(t *testing.T) {
	for text, want := range map[string]string{
		"The query in api/pay.go:7 is built from input":        "api/pay.go:7",
		"Unlike old/db.py:19, pay.go:7 does not escape it":     "pay.go:7",
		"It repeats the injection from `old/db.py:19` exactly": ":0",
		"`yaml.load` (line 7) runs arbitrary code":             ":0",
		"The password of db.prod.corp:5432 is committed":       ":0",
	} {
		var f events.Finding
		cutPlace(&f, text)
		if got := fmt.Sprint(f.Path, ":", f.Line); got != want {
			t.Errorf("%q is at %s, want %s", text, got, want)
		}
	}
}

func TestPlacesInJSON(t *testing.T) {
	for finding, want := range map[string]string{
		`{"path": "a.go", "line": [7, 9]}`: "a.go:7-9",
		`{"path": "a.go", "lines": [7]}`:   "a.go:7-",
		`{"path": "a.go", "line": -1}`:     "a.go:-",
		`{"path": "a.go", "line": "N/A"}`:  "a.go:-",
		`{"location": "a.go:3, a.go:9"}`:   "a.go:3-",
		`{"location": "a.go:3, b.go:9"}`:   "a.go:3, b.go:9:-",
	} {
		f, err := jsondoc.Parse([]byte(finding))
		if err != nil {
			t.Fatal(err)
		}
		respellPlace(f)
		if got := f.Get("path").Text() + ":" + f.Get("line").Text() + "-" + f.Get("end_line").Text(); got != want {
			t.Errorf("%s is at %s, want %s", finding, got, want)
		}
	}
}
