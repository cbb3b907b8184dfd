package audit

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"
)

// forge changes a bundle as someone would who knows the format but has no key: every check and the hash are made good.
func forge(bundle []byte, change func([]record) []record) []byte {
	lines := bytes.Split(bytes.TrimSpace(bundle), []byte("\n"))
	var records []record
	for _, line := range lines[1 : len(lines)-1] {
		r, _, _, _ := readRecord(line)
		records = append(records, r)
	}
	out := append(slices.Clone(lines[0]), '\n')
	records = change(records)
	for _, r := range records {
		out = append(append(out, must(r.line())...), '\n')
	}
	return fmt.Appendf(out, `{"kind":"seal","lines":%d,"sha256":"%x"}`, len(records)+1, sha256.Sum256(out))
}

func find(records []record, parts ...string) int {
	return slices.IndexFunc(records, func(r record) bool {
		return !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(r.Subject+r.Body, part) })
	})
}

func edit(old, new string, parts ...string) func([]record) []record {
	return func(records []record) []record {
		r := &records[find(records, parts...)]
		r.Body = strings.Replace(r.Body, old, new, 1)
		return records
	}
}

func drop(parts ...string) func([]record) []record {
	return func(records []record) []record { i := find(records, parts...); return slices.Delete(records, i, i+1) }
}

func TestTamperingIsNamed(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.history()
	bundle := r.export(Selection{Pipeline: "p"})
	const bo, decision = "Bo read plain", "decision.p.plain"
	for name, c := range map[string]struct {
		change func([]record) []record
		want   string
	}{
		"a vote":         {edit(`"reject"`, `"approve"`, ".log.", bo), "altered_event plain Bo"},
		"a finding":      {edit("doubts", "likes", ".log.", bo), "altered_event plain Bo"},
		"an unread part": {edit(`"test"`, `"best"`, ".log.", bo), "altered_event plain"},
		"a spoiled vote": {edit(`"reject"`, `"perhaps"`, ".log.", bo), "altered_event plain Bo"},
		"no verdict":     {drop(".log.", bo), "removed_event plain Bo"},
		"a new verdict": {func(records []record) []record {
			i := find(records, ".log.", bo)
			added := records[i]
			added.Body = strings.NewReplacer(`"reject"`, `"approve"`, "_INBOX", "other").Replace(added.Body)
			return slices.Insert(records, i+1, added)
		}, "added_event plain Bo"},
		"a verdict in a gap": {func(records []record) []record {
			added, gap := records[find(records, ".log.", "Ann read try/1")], &records[find(records, "%FF")]
			gap.Subject, gap.Header, gap.Base64, gap.Body = added.Subject, nil, nil, strings.Replace(added.Body, "try/1", "cut", 1)
			return records
		}, "added_event cut Ann"},
		"a gate":      {edit(`"gate":"fail"`, `"gate":"pass"`, decision), "altered_decision plain"},
		"a figure":    {edit(`"approving":["Ann"]`, `"approving":[]`, decision), "altered_decision plain"},
		"a false cut": {edit(`"truncated":false`, `"truncated":true`, decision), ""},
		"no decision": {drop(decision), "missing_decision plain"},
		"a second":    {func(records []record) []record { return append(records, records[find(records, decision)]) }, "forged_decision plain"},
		"a decision of an open review": {func(records []record) []record {
			forged := records[find(records, decision)]
			forged.Subject, forged.Body = "gavel.decision.p.open", `{"specversion":"1.0","id":"1","source":"s","type":"gavel.decision.v1","data":{"gate":"pass"}}`
			return append(records, forged)
		}, "forged_decision open"},
		"an override":                  {edit("false alarm", "bribe", "amended.p.plain"), "altered_notice plain"},
		"its type":                     {edit("overridden.v1", "other.v1", "amended.p.plain"), "altered_notice plain"},
		"a subject":                    {edit(`"subject":"plain"`, `"subject":"other"`, decision), "altered_decision plain"},
		"data twice":                   {edit(`{"specversion"`, `{"data":null,"specversion"`, decision), "altered_decision plain"},
		"no override":                  {drop("amended.p.plain"), "missing_notice plain"},
		"no one's order":               {drop(".log.", "false alarm"), "forged_notice plain"},
		"a batch":                      {edit(`"decided":2`, `"decided":3`, "gavel.batch.p"), "altered_notice night"},
		"a merged finding":             {edit("doubts", "likes", decision), "altered_decision plain"},
		"its priority":                 {edit(`"must_fix":true`, `"must_fix":false`, decision), "altered_decision plain"},
		"the rules":                    {edit(`"rules_version":2,`, ``, decision), "altered_decision plain"},
		"a field that a notice gained": {edit(`"gate":`, `"ticket":{"id":7},"gate":`, "amended.p.plain"), ""},
		"a field that a notice lost":   {edit(`"gate":"pass",`, ``, "amended.p.plain"), "altered_notice plain"},
		"a dismissed finding":          {edit("The retry loop", "The key", "amended.p.try", "It ends"), "altered_notice try/2"},
		"prose":                        {edit(`"reason":"`, `"reason":"Put better: `, decision), ""},
	} {
		forged := forge(bundle, c.change)
		s, problems, err := replayBundle(bytes.NewReader(forged), Options{})
		if have := names(problems); err != nil || c.want != "" && !slices.Contains(have, c.want) || c.want == "" && have != nil {
			t.Errorf("%s: %q (%v), want %q", name, have, err, c.want)
		}
		if s.Reviews != s.Same+s.Different || s.Same < 5 {
			t.Errorf("%s: %+v", name, s)
		}
		if _, problems, _ = replayBundle(bytes.NewReader(forged), Options{Trust: trusted}); !slices.Contains(names(problems), "bad_signature") {
			t.Errorf("%s: a seal that lost its signature was trusted", name)
		}
	}
	// The fixture was decided under rules 1, so its merged findings may differ.
	for want, b := range map[string][]byte{"": bundle, "p/plain": forge(fixture(t), edit("doubts", "likes", decision))} {
		s, _, _ := replayBundle(bytes.NewReader(b), Options{})
		if s.Problems != 0 || s.FirstReworded != want || s.Reworded != min(len(want), 1) || !strings.Contains(s.rewording(), want) {
			t.Errorf("the decision with an edited finding is %q, but replay finds %+v", want, s)
		}
	}
	reworded := forge(bundle, edit(`"reason":"`, `"reason":"Put better: `, decision))
	if _, problems, _ := replayBundle(bytes.NewReader(reworded), Options{Trust: trusted, UnsignedBundle: true}); !slices.Equal(names(problems), []string{"bad_signature plain"}) {
		t.Errorf("a reworded decision: %q", names(problems))
	}
}

// The fixture was exported by the first release, and every later one must replay it.
func fixture(t testing.TB) []byte {
	path := filepath.Join("testdata", "bundle-1.jsonl")
	if _, err := os.Stat(path); err != nil && os.Getenv("UPDATE") != "" {
		r := newRig(t)
		r.history()
		r.ok(os.WriteFile(path, r.export(Selection{}), 0o600))
	}
	return must(os.ReadFile(path))
}

func TestBundlesAsPeopleKeepThem(t *testing.T) {
	t.Parallel()
	plain := string(fixture(t))
	var zipped bytes.Buffer
	zipper := gzip.NewWriter(&zipped)
	must(zipper.Write([]byte(plain)))
	_ = zipper.Close()
	rewritten := ""
	for line := range strings.Lines(plain) {
		var value map[string]any
		_ = json.Unmarshal([]byte(line), &value)
		rewritten += string(must(json.Marshal(value))) + "\n"
	}
	lines := strings.SplitAfter(plain, "\n")
	for name, c := range map[string]struct{ text, want string }{
		"plain":     {plain, ""},
		"CRLF":      {strings.ReplaceAll(plain, "\n", " \r\n\r\n  "), ""},
		"BOM":       {"\ufeff" + plain, ""},
		"UTF-16":    {must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain)), ""},
		"gzip":      {zipped.String(), ""},
		"rewritten": {rewritten, ""},
		"edited":    {strings.Replace(plain, "A false alarm", "A bribe", 1), "edited after the export"},
		"thinned":   {strings.Join(slices.Delete(slices.Clone(lines), 11, 12), ""), "added or removed"},
		"retitled":  {strings.Replace(plain, `"prefix"`, `"pipeline":"q","prefix"`, 1), "changed after the export"},
		"cut":       {plain[:len(plain)/2], "cut short"},
		"cut gzip":  {zipped.String()[:zipped.Len()/2], "cut short"},
		"two":       {plain + plain, "one bundle at a time"},
		"empty":     {"\n", "it is empty"},
		"other":     {`{"review": "r"}`, "not a bundle"},
		"newer":     {`{"gavel_bundle": 2, "more": 1}`, "newer gavel"},
	} {
		path := filepath.Join(t.TempDir(), "bundle")
		if err := os.WriteFile(path, []byte(c.text), 0o600); err != nil {
			t.Fatal(err)
		}
		file := must(os.Open(path))
		s, problems, err := replayBundle(file, Options{Trust: trusted})
		_ = file.Close()
		if c.want == "" && (err != nil || s.Same != 8 || problems != nil) || !strings.Contains(fmt.Sprint(problems, err), c.want) {
			t.Errorf("%s: %+v %v %v, want %q", name, s, problems, err, c.want)
		}
		if name == "edited" && (s.Same != 7 || s.Different != 1) {
			t.Errorf("the edited review is not the one different: %+v", s)
		}
	}
}

func FuzzBundle(f *testing.F) {
	whole := fixture(f)
	lines := bytes.SplitAfter(whole, []byte("\n"))
	f.Add(whole)
	f.Add(forge(whole, func(records []record) []record {
		return append(records[:7:7], records[find(records, "decision.p.plain")])
	}))
	f.Add(slices.Concat(lines[0], lines[5], lines[len(lines)-2]))
	f.Fuzz(func(t *testing.T, bundle []byte) {
		s, problems, err := replayBundle(bytes.NewReader(bundle), Options{Trust: trusted})
		if err == nil && len(problems) == 0 && s.Same != 8 {
			t.Fatalf("a changed bundle passed: %+v", s)
		}
		if s.Same < 0 || s.Problems != len(problems) {
			t.Fatalf("%+v for %d problems", s, len(problems))
		}
	})
}

func TestParseTime(t *testing.T) {
	now := time.Date(2026, 4, 2, 0, 0, 0, 0, time.UTC)
	for _, text := range []string{"2026-03-31", "2026-03-31 00:00", "2026-03-31T02:00:00+02:00", "2d"} {
		if at, err := ParseTime(text, now); err != nil || !at.Equal(now.AddDate(0, 0, -2)) {
			t.Errorf("%s is %s (%v)", text, at, err)
		}
	}
	if _, err := ParseTime("01/02/2026", now); err == nil {
		t.Error("an ambiguous date was taken")
	}
}
