package importer_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/ingest/importer"
)

func sarif(rule, results string) string {
	return `{"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "scan", "rules": [` + rule + `]}}, "results": [` + results + `]}]}`
}

func TestWordySARIFIsCutToFit(t *testing.T) {
	results := strings.Repeat(`{"message": {"text": "`+strings.Repeat("Advice. ", 500)+`"}},`, 300)
	got := files{"in": sarif("", results)}.read()
	event, err := got.only(t).Messages[0].Encode("s", "1", "r")
	if err != nil || len(event.Data) > events.MaxEventBytes || len(got.warnings) != 1 {
		t.Errorf("got %d bytes, %v and the warnings %q", len(event.Data), err, got.warnings)
	}
}

func TestCommitteeRun(t *testing.T) {
	got := files{
		"aims.md":                  "Ship it.\r\n",
		"runs/r/roster.json":       `{"review_id": "r1", "casting": {"stage_1": [{"persona": "peer"}], "stage_3": [{"persona": "lead"}]}}`,
		"runs/r/stage_1/peer.json": `{"persona": "peer", "verdict": "concerns", "findings": [{"title": "T", "location": "a/b.py:20-22"}]}`,
		"runs/r/final-report.json": `{"final_verdict": "approved"}`,
	}.read("runs/r")
	review := got.only(t)
	opened := review.Fill(events.Settings{})
	if all := asJSON(t, []any{opened.Judges, opened.Params, review.Messages[0].Data.(*events.Verdict).Findings}); all != `[["peer","lead"],{"stages":{"lead":3,"peer":1}},[{"end_line":22,"line":20,"path":"a/b.py","title":"T"}]]` {
		t.Errorf("got %s", all)
	}
	if got.outline() != "r1 synthesis: peer=concerns" || !strings.Contains(string(opened.Context), `"aims":"Ship it."`) {
		t.Errorf("got %q with the context %s", got.outline(), opened.Context)
	}
}

func TestSolutions(t *testing.T) {
	const want = `[{"blockers":[],"id":"developer-a","package":{"developer":"Developer A"},"validation":"approved"},{"blockers":["No tests"],"id":"developer-b","validation":"blocked"}]`
	for name, validation := range map[string]string{
		"at the top": `{"stage": "validation", "card_id": "c", "developer_b": {"status": "BLOCKED", "blockers": ["No tests"]}, "developer_a": {"status": "APPROVED"}}`,
		"no stage":   `{"card_id": "c", "developers": {"developer-a": {"status": "approved", "blockers": null}, "developer-b": {"status": "BLOCKED", "blockers": [{"message": "No tests"}]}}}`,
	} {
		review := files{
			"x/a/solution_package.json": `{"developer": "Developer A"}`, "x/a/package.json": `{"score": 1}`, "x/validation.json": validation,
			"x/scores.json": `{"developer_a_score": {"categories": {"code_quality": "12"}, "total_score": 99}}`,
		}.read("x").only(t)
		scores := review.Messages[0].Data.(*events.Verdict).Items
		if got := asJSON(t, review.Opened.Items); got != want || review.ID != "c" || asJSON(t, scores) != `{"developer-a":{"scores":{"code_quality":12}}}` {
			t.Errorf("%s: %s has the items %s and the scores %v", name, review.ID, got, scores)
		}
	}
}

func TestLatestIsTheProjectsNewestManifest(t *testing.T) {
	root, temporary := t.TempDir(), t.TempDir()
	t.Setenv("TMPDIR", temporary)
	write := func(path string, age time.Duration) string {
		t.Helper()
		when := time.Now().Add(-age)
		for _, err := range []error{os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(`{"review_id": "r", "suggestions": []}`), 0o600), os.Chtimes(path, when, when)} {
			if err != nil {
				t.Fatal(err)
			}
		}
		return path
	}
	expect := func(want string) {
		t.Helper()
		for review, err := range (importer.Options{}).Reviews(importer.Latest) {
			if (err != nil) != (want == "") || err == nil && review.Place.File != want {
				t.Errorf("got %+v, %v; want %q", review, err, want)
			}
		}
	}
	t.Chdir(filepath.Dir(write(filepath.Join(root, "src", "a.json"), 0)))
	write(filepath.Join(root, ".git"), 0)
	expect("")
	expect(write(filepath.Join(temporary, "cfn-t.json"), 0))
	cache := filepath.Join(root, ".cfn-cache", "manifests")
	write(filepath.Join(cache, "cfn-z.json"), 2*time.Hour)
	write(filepath.Join(cache, "other.json"), 0)
	expect(write(filepath.Join(cache, "cfn-a.json"), time.Hour))
}

func TestStatedSettingsOutrankImpliedOnes(t *testing.T) {
	review := files{"skeptic.md": "**Verdict:** REJECT"}.read().only(t)
	if got := review.Fill(events.Settings{Size: 2}); got.Judges != nil {
		t.Errorf("the personas took the pipeline's seats: %q", got.Judges)
	}
	review = files{"in": `{"review": "r", "judges": ["a"], "params": {"a": 1, "b": 1}, "verdicts": []}`}.read().only(t)
	review.Override(events.Opened{Settings: events.Settings{Size: 3, Params: []byte(`{"b": 2}`)}})
	if got := asJSON(t, review.Opened); got != `{"params":{"a":1,"b":2},"size":3}` {
		t.Errorf("got %s", got)
	}
}
