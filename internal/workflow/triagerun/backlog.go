package triagerun

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gavel/gavel/aggregate/triage"
	"github.com/gavel/gavel/internal/lib/atomicfile"
	"github.com/gavel/gavel/internal/lib/textfile"
	doc "github.com/gavel/gavel/internal/report/document"
)

// addToBacklog appends each item once, in the file's own encoding and line ends.
func (f files) addToBacklog(deferred []outcome) error {
	if len(deferred) == 0 {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(f.backlog), 0o777); err != nil {
		return fmt.Errorf("cannot write the backlog: %w; name another file with --backlog", err)
	}
	return atomicfile.Update(f.backlog, func(old []byte) ([]byte, error) {
		code := textfile.EncodingOf(old)
		text, err := code.NewDecoder().String(string(old))
		if err != nil {
			return nil, err
		}
		added := ""
		for _, o := range deferred {
			if mark := "<!-- gavel:" + digest(f.series, fingerprint(o.item)) + " -->"; !strings.Contains(text, mark) {
				added += "\n" + f.entry(o, mark)
			}
		}
		switch {
		case added == "":
			return old, nil
		case text == "":
			added = "# Backlog\n" + added
		case !strings.HasSuffix(text, "\n"):
			added = "\n" + added
		}
		if strings.Contains(text, "\r\n") {
			added = strings.ReplaceAll(added, "\n", "\r\n")
		}
		tail, err := code.NewEncoder().Bytes([]byte(added))
		return append(bytes.Clone(old), tail...), err
	})
}

// entry returns one item's bullet for the backlog. mark is a hidden HTML comment that goes at the end of its first line.
func (f files) entry(o outcome, mark string) string {
	s, _ := triage.ReadSuggestion(o.item)
	fact := func(label string, text doc.Line) doc.Block { return doc.Entry(text.After(label)) }
	bullet := doc.Entry(doc.Join(doc.Text(s.ID).Bold(), doc.Words(s.Title).After(": ")), doc.Bullets(
		fact("", doc.Words(s.Description)),
		fact("Approach: ", doc.Words(s.SuggestedApproach)),
		fact("Files: ", doc.Text(strings.Join(s.Files, ", "))),
		fact("Deferred by ", doc.Join(doc.Textf("%s in %s", o.By, f.series), doc.Words(o.Reasoning).After(": "))),
	))
	first, rest, _ := strings.Cut(strings.TrimSpace(doc.New(nil, doc.Bullets(bullet)).Markdown()), "\n")
	return first + " " + mark + "\n" + rest + "\n"
}
