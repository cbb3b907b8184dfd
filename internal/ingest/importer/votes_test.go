package importer_test

import (
	"strings"
	"testing"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/ingest/importer"
)

func TestAJudgesLastVoteCounts(t *testing.T) {
	const header = "item,judge,vote\n"
	for name, f := range map[string]files{
		"last row":   {"a": header + "q,ana,pass\nq,ben,pass\nq,Ana,fail"},
		"two tables": {"a": header + "q,ana,pass\nq,ben,pass", "b": header + "q,Ana,fail"},
		"lines":      {"a": `{"item": "q", "judge": "ana", "vote": "pass"} {"item": "q", "judge": "ben", "vote": "pass"} {"item": "q", "judge": "Ana", "vote": "fail"}`},
		"review":     {"a": `{"verdicts": [{"judge": "ana", "verdict": "pass"}, {"judge": "ben", "verdict": "pass"}, {"judge": "Ana", "verdict": "fail"}]}`},
	} {
		if got := f.read(); !strings.HasSuffix(got.outline(), ": ben=pass Ana=fail") || len(got.warnings) != 1 {
			t.Errorf("%s: got %q, the errors %q and the warnings %q", name, got.outline(), got.errors, got.warnings)
		}
	}
	var rows []string
	for row, err := range (importer.Options{Stdin: strings.NewReader(header + "q,ana,pass\nr,ana,pass\nq,ana,fail")}).Rows(importer.Stdin) {
		if err != nil {
			t.Fatal(err)
		}
		rows = append(rows, row.Item+"="+row.Verdict.Verdict)
	}
	if got := strings.Join(rows, " "); got != "r=pass q=fail" {
		t.Errorf("a batch's rows: got %q", got)
	}
}

func TestAScoreOutOfTenInATable(t *testing.T) {
	for _, cell := range []string{"7.5/10", "7.5 / 10", "7.5 out of 10"} {
		v := (files{"in": "item,judge,score\nq,x," + cell}).read().only(t).Messages[0].Data.(*events.Verdict)
		if v.Score == nil || *v.Score != 7.5 {
			t.Errorf("%q: got %s", cell, asJSON(t, v))
		}
	}
	for _, cell := range []string{"4/5", "7/100", "/10"} {
		if got := (files{"in": "item,judge,score\nq,x," + cell}).read(); len(got.errors) != 1 {
			t.Errorf("%q: got %q", cell, got.outline())
		}
	}
}

func TestACellWithNoResultIsAFailedJudge(t *testing.T) {
	for column, cells := range map[string][]string{
		"score": {"", "NaN", "nan", "-inf", "Infinity", "ERROR", "Error: rate limit", "timeout", "Timeout: 30s", "N/A", "NA", "<NA>", "null", "None", "#DIV/0!", "#N/A", "-"},
		"vote":  {"", "NaN", "ERROR", "error: rate limit", "#VALUE!"},
	} {
		for _, cell := range cells {
			if got := (files{"in": "item,judge," + column + "\nq,x," + cell}).read(); got.outline() != "q vote: x=failed" {
				t.Errorf("the %s %q: got %q and the errors %q", column, cell, got.outline(), got.errors)
			}
		}
	}
	if got := (files{"in": "item,judge,vote,score\nq,x,fail,NaN"}).read().outline(); got != "q vote: x=fail" {
		t.Errorf("a vote without a score: got %q", got)
	}
	if got := (files{"in": "item,judge,score\nq,x,high"}).read(); len(got.errors) != 1 {
		t.Errorf("a word for a score: got %q", got.outline())
	}
}
