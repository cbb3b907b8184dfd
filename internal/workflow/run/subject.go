package run

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/gavel/gavel/aggregate/panel"
	"github.com/gavel/gavel/aggregate/synthesis"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/ingest/importer"
	"github.com/gavel/gavel/internal/lib/jsondoc"
)

var (
	diffStart = regexp.MustCompile(`(?m)^diff --git |^--- .*\n\+\+\+ .*\n@@ `)
	heading   = regexp.MustCompile(`(?m)^#+ +(.+?)[ #]*$`)
	jsonStart = regexp.MustCompile("(?i)^\\s*(```json\\s*)?(\\[\\s*)?\\{")
)

// Read returns the review of what the first path holds: a proposal, a diff, or any
// of the formats that the importer reads. The other paths hold verdicts already given.
func Read(files importer.Options, paths []string) (*importer.Review, error) {
	name := paths[0]
	if info, err := os.Stat(name); err == nil && info.IsDir() || err != nil && name == importer.Latest {
		return Imported(files, paths)
	}
	text, err := files.Text(name)
	if err != nil {
		return nil, err
	}
	id := strings.TrimSuffix(filepath.Base(name), filepath.Ext(name))
	if info, err := os.Stat(name); name == importer.Stdin || err == nil && !info.Mode().IsRegular() {
		// A pipe cannot be read twice.
		files.Stdin = strings.NewReader(text)
		paths = append([]string{importer.Stdin}, paths[1:]...)
		id = ""
	}
	if strings.TrimSpace(text) == "" {
		return nil, fmt.Errorf("%s is empty, so there is nothing to review", cmp.Or(id, "the input"))
	}
	object, _ := jsondoc.Parse([]byte(text))
	bareProposal := object.Has("title") && !object.Has("suggestions", "verdicts", "items", "review", "policy", "context")
	if !bareProposal && (jsonStart.MatchString(text) || strings.EqualFold(filepath.Ext(name), ".json")) {
		return Imported(files, paths)
	}
	return withVerdicts(describe(text, object.Get("title").Text(), id), files, paths[1:])
}

// withVerdicts adds to a review the verdicts that the files hold.
func withVerdicts(review *importer.Review, files importer.Options, paths []string) (*importer.Review, error) {
	if len(paths) == 0 {
		return review, nil
	}
	given, err := Imported(files, paths)
	if err != nil {
		return nil, err
	}
	review.Messages = given.Messages
	return review, nil
}

// describe returns the review of a diff or of a proposal. A diff in a code fence is part of a proposal.
func describe(text, title, id string) *importer.Review {
	policy := panel.Name
	kind := "proposal"
	if at := diffStart.FindStringIndex(text); at != nil && !strings.Contains(text[:at[0]], "```") {
		policy = synthesis.Name
		kind = "diff"
	} else if first := heading.FindStringSubmatch(text); first != nil {
		title = cmp.Or(title, first[1])
	}
	opened := events.Opened{Title: title, Context: jsondoc.Object().SetText(kind, text).JSON()}
	return &importer.Review{ID: cmp.Or(id, kind), Opened: opened, Implied: events.Settings{Policy: policy}}
}

// Imported returns the one review that the files make.
func Imported(files importer.Options, paths []string) (only *importer.Review, err error) {
	for review, err := range importer.Single(files.Reviews(paths...), "") {
		if err != nil {
			return nil, err
		}
		only = review
	}
	if only == nil {
		return nil, fmt.Errorf("there is no review in %s", strings.Join(paths, ", "))
	}
	return only, nil
}
