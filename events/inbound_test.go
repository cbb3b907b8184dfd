package events_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/gavel/gavel/events"
)

const typicalVerdict = `{"judge": "Skeptic", "verdict": "reject",
	"reasoning": "The export is worth having, but anyone who has a download link can read the invoices behind it.",
	"findings": [
		{"title": "Download links never expire", "detail": "A link in last year's email still works. Support has forwarded several.",
			"severity": "high", "category": "security", "path": "export/link.go", "line": 41},
		{"title": "Cells that start with an equals sign allow formula injection", "detail": "A customer's name is written as it was typed.",
			"severity": "medium", "category": "security", "path": "export/csv.go", "line": 112}],
	"suggestions": ["Sign download links and expire them after an hour", "Escape cells that a spreadsheet reads as formulas"]}`

func FuzzDecodeInboundIsDecodeThenInbound(f *testing.F) {
	for _, c := range spellings {
		f.Add([]byte(`{` + strings.Replace(attributes, events.TypeVerdict, c[0], 1) + `, "data": ` + c[1] + `}`))
	}
	for _, rest := range []string{
		`"data" : ` + typicalVerdict + `, "time": "2026-01-02T03:04:05Z"}`, `"data": {"verdict": "yes"}, "DATA": null}`,
		`"data": {"verdict": "yes"}, "Data": {"judge": "a"}}`, `"data": {"verdict": "yes"}, "TYPE": "gavel.review.opened.v1"}`,
		`"data": {"score": "high"}, "traceparent": "late"}`, `"data": {"score": 1, "score": 2}}`, `"data": {"verdict": "yes"}, "SUBJECT": ""}`,
		`"data": {}, "data_base64": "e30="}`, `"data": {"verdict": "yes"`, `"data": {}} {}`, `"data": {"reasoning": "` + "\xff" + `"}}`,
		`"data": {"x": ` + strings.Repeat("[", 70) + strings.Repeat("]", 70) + `}}`,
	} {
		f.Add([]byte("\ufeff {" + attributes + ", " + rest))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		var want events.Data
		wantEvent, wantErr := events.Decode(nil, body)
		if wantErr == nil {
			want, wantErr = wantEvent.Inbound()
		}
		event, got, err := events.DecodeInbound(nil, body)
		if !reflect.DeepEqual([]any{event, got, err}, []any{wantEvent, want, wantErr}) {
			t.Errorf("got %+v, %+v, %v\nwant %+v, %+v, %v", event, got, err, wantEvent, want, wantErr)
		}
	})
}

func BenchmarkDecodeInbound(b *testing.B) {
	body := []byte(`{` + attributes + `, "data": ` + typicalVerdict + `}`)
	b.SetBytes(int64(len(body)))
	b.ReportAllocs()
	for b.Loop() {
		if _, _, err := events.DecodeInbound(nil, body); err != nil {
			b.Fatal(err)
		}
	}
}
