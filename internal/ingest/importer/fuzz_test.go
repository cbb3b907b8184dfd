package importer_test

import (
	"encoding/csv"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"
	"unicode/utf8"

	"github.com/gavel/gavel/examples"
	"github.com/gavel/gavel/internal/ingest/importer"
)

func FuzzMarkdown(f *testing.F) {
	for _, c := range markdownCases {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		text = "**Verdict:** APPROVE\n" + strings.ReplaceAll(text, "\r", "")
		v, err := importer.ParseVerdict("out", []byte(text))
		if err != nil {
			return
		}
		if v.Verdict != "approve" {
			t.Errorf("what follows the verdict changed it to %q", v.Verdict)
		}
		windows, err := importer.ParseVerdict("out", []byte("\ufeff"+strings.ReplaceAll(text, "\n", "\r\n")))
		if err != nil || asJSON(t, windows) != asJSON(t, v) {
			t.Errorf("saved on Windows it is %s, %v; want %s", asJSON(t, windows), err, asJSON(t, v))
		}
	})
}

// FuzzReviews holds every reader to this: a file gives a review that can be sent, or a message that names the file.
func FuzzReviews(f *testing.F) {
	_ = fs.WalkDir(examples.FS, ".", func(name string, _ fs.DirEntry, _ error) error {
		if data, err := examples.FS.ReadFile(name); err == nil {
			f.Add(string(data))
		}
		return nil
	})
	f.Add(reviewA + "\n" + reviewB)
	f.Add(cloudEvent("verdict", "1", "a", `{"verdict":"yes"}`))
	f.Add(sarif(`{"id": "R", "messageStrings": {"d": {"text": "{0}"}}}`, `{"ruleIndex": 0, "message": {"id": "d", "arguments": ["a"]}}`))
	f.Fuzz(func(t *testing.T, text string) {
		got := files{"input": text}.read()
		if len(got.reviews)+len(got.errors)+len(got.warnings) == 0 {
			t.Error("the file was passed over in silence")
		}
		for _, message := range got.errors {
			if !strings.HasPrefix(message, "input") {
				t.Errorf("the error names no file: %s", message)
			}
		}
		for _, review := range got.reviews {
			for _, m := range review.Messages {
				if _, err := m.Encode("s", "1", review.ID); err != nil {
					t.Error(err)
				}
			}
		}
	})
}

func FuzzTableCells(f *testing.F) {
	f.Add("Good, \"mostly\";\n| item | judge |")
	f.Add("It printed\n```\n**Verdict:** REJECT\n```")
	f.Fuzz(func(t *testing.T, reasoning string) {
		if !utf8.ValidString(reasoning) || strings.Contains(reasoning, "\x00") {
			return
		}
		var table strings.Builder
		_ = csv.NewWriter(&table).WriteAll([][]string{{"item", "judge", "vote", "reasoning"}, {"q", "x", "yes", reasoning}, {"q", "y", "no", ""}})
		if got := (files{"in": table.String()}).read(); got.outline() != "q vote: x=yes y=no" {
			t.Errorf("got %q and the errors %q", got.outline(), got.errors)
		}
	})
}

// FuzzLabelsAndWideTables holds both readers to this: what they accept names an item, and an error names the file.
func FuzzLabelsAndWideTables(f *testing.F) {
	f.Add("item,gold,picked\n'=1,yes,disputed\n2,,random\n'=1,yes,random\n")
	f.Add("Results\nitem;a;b;order;gold\n1;first;ERROR;ab;a\n1;second;;ba;a\n2;;;;\n")
	f.Add("| item | a | b |\n|---|---|---|\n| 1 | yes | no |\n")
	f.Fuzz(func(t *testing.T, text string) {
		options := importer.Options{FS: fstest.MapFS{"input": {Data: []byte(text)}}, JudgeColumns: []string{"a", "b"}}
		labels, labelErr := options.LabelRows("input")
		votes, voteErr := options.Votes("input")
		for _, err := range []error{labelErr, voteErr} {
			if err != nil && !strings.HasPrefix(err.Error(), "input") {
				t.Errorf("the error names no file: %v", err)
			}
		}
		for _, l := range labels {
			if l.Item == "" || l.Gold == "" {
				t.Errorf("got %+v", l)
			}
		}
		for _, v := range votes {
			if v.Item == "" || v.Vote == "" || v.Judge != "a" && v.Judge != "b" {
				t.Errorf("got %+v", v)
			}
		}
	})
}
