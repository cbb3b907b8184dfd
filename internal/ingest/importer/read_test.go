package importer_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/text/encoding/unicode"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/examples"
	"github.com/gavel/gavel/internal/ingest/importer"
)

type files map[string]string

// reading is all that came of some files.
type reading struct {
	reviews          []*importer.Review
	errors, warnings []string
}

// read reads the paths, or else every file by name.
func (f files) read(paths ...string) (r reading) {
	disk := fstest.MapFS{}
	for name, text := range f {
		disk[name] = &fstest.MapFile{Data: []byte(text)}
	}
	if paths == nil {
		paths = slices.Sorted(maps.Keys(f))
	}
	options := importer.Options{FS: disk, Warn: func(message string) { r.warnings = append(r.warnings, message) }}
	for review, err := range options.Reviews(paths...) {
		if err != nil {
			r.errors = append(r.errors, err.Error())
		} else {
			r.reviews = append(r.reviews, review)
		}
	}
	return r
}

func (r reading) only(t *testing.T) *importer.Review {
	t.Helper()
	if len(r.reviews) != 1 || len(r.errors) > 0 {
		t.Fatalf("got %d reviews and the errors %q", len(r.reviews), r.errors)
	}
	return r.reviews[0]
}

// outline gives each review as "id policy: judge=verdict …".
func (r reading) outline() string {
	var lines []string
	for _, review := range r.reviews {
		line := strings.TrimSpace(review.ID+" "+review.Fill(events.Settings{}).Policy) + ":"
		for _, m := range review.Messages {
			if line += " " + m.Sender + "="; m.Data.EventType() == events.TypeVerdict {
				line += m.Data.(*events.Verdict).Verdict
			}
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "; ")
}

// asJSON writes a value so that layout and key order make no difference.
func asJSON(t *testing.T, value any) string {
	t.Helper()
	var loose any
	data, err := json.Marshal(value)
	if err == nil {
		err = json.Unmarshal(data, &loose)
	}
	if err != nil {
		t.Fatal(err)
	}
	data, _ = json.Marshal(loose)
	return string(data)
}

func cloudEvent(kind, id, review, data string) string {
	return fmt.Sprintf(`{"specversion":"1.0","type":"gavel.%s.v1","source":"urn:ci:bo","id":%q,"subject":%q,"data":%s}`, kind, id, review, data)
}

const (
	reviewA = `{"review": "a", "verdicts": [{"judge": "x", "verdict": "approve"}]}`
	reviewB = `{"review": "b", "policy": "vote", "verdicts": null}`
)

func TestFormatsAreRecognisedByContent(t *testing.T) {
	const both = "a: x=approve; b vote:"
	for name, c := range map[string]struct{ text, want string }{
		"lines":                {reviewA + "\n\n" + reviewB, both},
		"array":                {"[\n" + reviewA + ",\n" + reviewB + ",\n]", both},
		"joined files":         {"\ufeff" + reviewA + "\n\ufeff" + reviewB, both},
		"fences":               {"Two reviews:\n```json\n" + reviewA + "\n```\nand\n~~~\n" + reviewB + "\n~~~\nDone.", both},
		"comments":             {"// first\n" + reviewA + " /* second */ " + reviewB, both},
		"number for an id":     {`{"Review": 17, "Verdicts": [{"Judge": "x", "Verdict": " APPROVE "}]}`, "17: x=approve"},
		"bare verdict":         {`{"verdict": "reject"}`, "in: in=reject"},
		"prose around":         {"My view: {\"judge\": \"x\", \"verdict\": \"reject\"}\nThanks!", "in: x=reject"},
		"coloured JSON":        {"\x1b[1;39m{\x1b[0m\"verdict\": \x1b[32m\"reject\"\x1b[0m}", "in: in=reject"},
		"verdicts with review": {`{"review":"a","judge":"x","verdict":"reject"} {"review":"b","judge":"x","verdict":"approve"} {"review":"a","judge":"y","verdict":"approve"}`, "a: x=reject y=approve; b: x=approve"},
		"proposal":             {`{"parsedProposal": {"title": "T"}, "verdicts": [{"judgeName": "Skeptic", "verdict": "REJECT"}]}`, "in panel: Skeptic=reject"},
		"manifest":             {`{"review_id": "m", "suggestions": null}`, "m triage:"},
		"table":                {"item,judge,vote\nq,x,Yes\nr,x,\nq,y,no", "q vote: x=yes y=no; r vote: x=failed"},
		"titled table":         {"Votes, 3 May\n\nVote;Item;Judge\nyes;q;x\n;;\n", "q vote: x=yes"},
		"Markdown table":       {"| item | judge | vote |\n|---|---|---|\n| q | x | yes |", "q vote: x=yes"},
		"votes as typed":       {"item\tjudge\tvote\nq\tx\tOui.\nq\ty\tｏｕｉ\nq\tz\tpe\u0301\nq\tw\tv1.2.", "q vote: x=oui y=oui z=pé w=v1.2."},
		"decimal comma":        {"item;judge;vote;score\nq;x;yes;7,5", "q vote: x=yes"},
		"events": {
			"[" + cloudEvent("verdict", "1", "a", `{"verdict":"yes"}`) + "," + cloudEvent("review.opened", "2", "a", `{"policy":"vote"}`) + "," + cloudEvent("decision", "3", "a", `{}`) + "]",
			"a vote: bo=yes",
		},
	} {
		if got := (files{"in.txt": c.text}).read(); got.outline() != c.want || len(got.errors) > 0 {
			t.Errorf("%s: got %q and the errors %q, want %q", name, got.outline(), got.errors, c.want)
		}
	}
}

func TestMistakesAreNamedAndSpareOtherReviews(t *testing.T) {
	for name, c := range map[string]struct{ text, err, spared string }{
		"empty":            {" \n", "in: there is nothing in it", ""},
		"prose":            {"Looks good to me.", "does not recognise this text", ""},
		"other JSON":       {`{"name": "app", "private": true}`, "has the members name, private", ""},
		"cut line":         {reviewA + "\n" + `{"review": "c", "verdicts": [` + "\n" + reviewB, "in:2: the JSON that starts here is never closed", "a: x=approve; b vote:"},
		"stray line":       {reviewA + "\noops\n" + reviewB, "in:2: this is not a JSON object", "a: x=approve; b vote:"},
		"cut array":        {"[" + reviewA, "never closed", "a: x=approve"},
		"syntax":           {"{\n\"verdict\": \"approve\",\n\"score\": NaN\n}", "in:3: not valid JSON", ""},
		"name twice":       {`{"verdict": "approve", "verdict": "reject"}`, `"verdict" is given twice`, ""},
		"nesting":          {`{"context":` + strings.Repeat("[", 1e5), "deeper than 64 levels", ""},
		"Latin-1":          {"item,judge,vote\nq,Zo\xeb,yes", "in:2: this is not UTF-8", ""},
		"nameless verdict": {`{"review": "a", "verdicts": [{"verdict": "approve"}]}`, "in:1: verdicts[0]: the verdict does not say whose", ""},
		"short row":        {"item,judge,vote\nq,x,yes\nr,x", "in:3: the row ends before its vote", ""},
		"long row":         {"item,judge,vote\nq,x,yes, mostly", "in:2: the row has more cells", ""},
		"thousands":        {"item;judge;score\nq;x;1,234", `the score "1,234" is not a number`, ""},
		"labels":           {"item,gold\nq,yes", "gavel calibrate --labels", ""},
		"bad event":        {cloudEvent("verdict", "1", "a", `{"score":"high"}`) + "\n" + cloudEvent("verdict", "2", "a", `{"verdict":"yes"}`), "in:1: score must be a number", ""},
		"suggestion's id":  {`{"review_id": "m", "suggestions": [{"title": "T"}]}`, "suggestions[0]: the suggestion has no id", ""},
		"old SARIF":        {`{"version": "1.0.0", "runs": []}`, "write SARIF 2.1.0", ""},
	} {
		got := files{"in": c.text}.read()
		if len(got.errors) != 1 || !strings.Contains(got.errors[0], c.err) || got.outline() != c.spared {
			t.Errorf("%s: got %q and the errors %q", name, got.outline(), got.errors)
		}
	}
}

func TestAReviewThatMayLackAFileIsWithheld(t *testing.T) {
	for want, f := range map[string]files{
		"b.json:1: the JSON":         {"a.json": `{"verdict": "approve"}`, "b.json": `{"verdict": "rej`},
		"is input for the synthesis": {"a.json": `{"review_id": "m", "suggestions": []}`, "b.sarif": sarif(`{}`, ``)},
	} {
		if got := f.read(); len(got.reviews) > 0 || !strings.Contains(strings.Join(got.errors, ""), want) {
			t.Errorf("got %q and the errors %q, want %q", got.outline(), got.errors, want)
		}
	}
}

func TestSavingAFileAnotherWayChangesNothing(t *testing.T) {
	utf16 := func(order unicode.Endianness, mark unicode.BOMPolicy) func(string) string {
		return func(text string) string {
			text, _ = unicode.UTF16(order, mark).NewEncoder().String(text)
			return text
		}
	}
	ways := map[string]func(string) string{
		"BOM":      func(text string) string { return "\ufeff" + text },
		"UTF-16LE": utf16(unicode.LittleEndian, unicode.UseBOM), "UTF-16LE, no mark": utf16(unicode.LittleEndian, unicode.IgnoreBOM),
		"UTF-16BE": utf16(unicode.BigEndian, unicode.UseBOM), "UTF-16BE, no mark": utf16(unicode.BigEndian, unicode.IgnoreBOM),
		"CRLF":   strings.NewReplacer("\n", "\r\n").Replace,
		"CR":     strings.NewReplacer("\n", "\r").Replace,
		"blanks": func(text string) string { return "\n\n" + strings.ReplaceAll(text, "\n", " \n") + " \n\n" },
		"fenced": func(text string) string {
			if strings.HasPrefix(text, "# Project aims") {
				return text
			}
			return "Here it is:\n\n```\n" + text + "```\nAnything else?\n"
		},
	}
	read := func(folder string, save func(string) string) string {
		saved := files{}
		_ = fs.WalkDir(examples.FS, folder, func(name string, _ fs.DirEntry, _ error) error {
			if data, err := examples.FS.ReadFile(name); err == nil {
				saved[name] = save(string(data))
			}
			return nil
		})
		got := saved.read(folder)
		all := []any{got.errors, got.warnings, got.outline()}
		for _, review := range got.reviews {
			all = append(all, review.Fill(events.Settings{}))
			for _, m := range review.Messages {
				all = append(all, m.Data)
			}
		}
		return asJSON(t, all)
	}
	folders, _ := examples.FS.ReadDir(".")
	for _, folder := range folders {
		want := read(folder.Name(), strings.Clone)
		for way, save := range ways {
			if got := read(folder.Name(), save); got != want {
				t.Errorf("%s, %s:\n got %.400s\nwant %.400s", folder.Name(), way, got, want)
			}
		}
	}
}

// blanks is a stream of spaces with no end.
type blanks struct{}

func (blanks) Read(into []byte) (int, error) {
	return copy(into, strings.Repeat(" ", len(into))), nil
}

func TestSizeLimit(t *testing.T) {
	path := filepath.Join(t.TempDir(), "big.json")
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Truncate(path, importer.MaxFileBytes+1); err != nil {
		t.Fatal(err)
	}
	if _, err := (importer.Options{}).Object(path); err == nil || !strings.Contains(err.Error(), "256 MiB") {
		t.Errorf("got %v", err)
	}
}

func TestAReadThatFailsIsNotTakenForTheEnd(t *testing.T) {
	for _, start := range []string{"", "[]", "Verdict: APPROVE\n", `{"verdict": "approve"}`, "item,judge,vote\nq,a,pass\n", `{"diagnostics": []}`} {
		// This reader fails only once, and then reports the end.
		in := io.MultiReader(strings.NewReader(start), &failsOnce{})
		for review, err := range (importer.Options{Stdin: in, Judge: "a"}).Reviews(importer.Stdin) {
			if !errors.Is(err, io.ErrClosedPipe) {
				t.Errorf("%q gives %+v, %v", start, review, err)
			}
		}
	}
}

type failsOnce struct{ failed bool }

func (f *failsOnce) Read([]byte) (int, error) {
	if f.failed {
		return 0, io.EOF
	}
	f.failed = true
	return 0, io.ErrClosedPipe
}

func TestReviewFilesAreStreamed(t *testing.T) {
	endless := io.MultiReader(strings.NewReader(reviewA+"\n"+reviewB+"\n"), blanks{})
	for review, err := range (importer.Options{Stdin: endless}).Reviews(importer.Stdin) {
		if err != nil {
			t.Fatal(err)
		}
		if review.ID == "b" {
			break
		}
	}
}
