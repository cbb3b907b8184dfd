// Package diff reads the changed lines of a review from a unified diff or a git repository.
package diff

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"github.com/gavel/gavel/events"
)

// ErrEmpty says that a diff changes nothing. Used as a scope, it would let every finding pass.
var ErrEmpty = errors.New("the diff is empty, so every finding would be out of scope")

var (
	colorCode = regexp.MustCompile(`\x1b\[[\d;]*m`)
	// The library skips these lines, which would leave their files out of scope.
	combinedDiff = regexp.MustCompile(`(?m)^diff --(cc|combined) `)
	omittedFile  = regexp.MustCompile(`(?m)^Only in .+: .+$`)
)

// Parse returns the files that a unified diff changes, in its order. If there are none, it returns an error.
func Parse(text string) ([]events.ChangedFile, error) {
	text = strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n").Replace(colorCode.ReplaceAllString(text, ""))
	// A lone CR is part of a line, unless the text has no other line ends.
	if !strings.Contains(text, "\n") {
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	switch {
	case strings.TrimSpace(text) == "":
		return nil, ErrEmpty
	case combinedDiff.MatchString(text):
		return nil, errors.New("this is the combined diff of a merge; compare two commits, as `git diff BASE...HEAD` does")
	case endsInHeader(text):
		return nil, errors.New("the diff is cut short after a file's name; write it again with `git diff`")
	case omittedFile.MatchString(text):
		return nil, fmt.Errorf("the diff leaves out a file (%.200q); make it with `diff -ruN`", omittedFile.FindString(text))
	}
	// Add blank lines, in case an editor trimmed the blank lines of context from the end of the last hunk.
	const trimmedContext = "\n\n\n\n"
	parsed, _, err := gitdiff.Parse(strings.NewReader(withGitPrefixes(text) + trimmedContext))
	if err != nil {
		return nil, fmt.Errorf("the diff is damaged or cut short (%.300s); write it again with `git diff`", strings.TrimPrefix(err.Error(), "gitdiff: "))
	}
	if len(parsed) == 0 {
		return nil, errors.New("this is not a unified diff; write one with `git diff BASE...HEAD`")
	}
	return convert(parsed, treePrefixes(text))
}

// endsInHeader reports whether the diff stops after a file's header, before any hunk. The library would treat that file as unchanged.
func endsInHeader(text string) bool {
	start := strings.LastIndex("\n"+text, "\n"+gitHeader)
	return start >= 0 && strings.Contains(text[start:], "\n--- ") && !strings.Contains(text[start:], "\n@@ -")
}

func convert(parsed []*gitdiff.File, prefixes []string) ([]events.ChangedFile, error) {
	var files []events.ChangedFile
	position := map[string]int{}
	for _, p := range parsed {
		file := events.ChangedFile{Path: clean(cmp.Or(p.NewName, p.OldName), prefixes), Whole: p.IsDelete || p.IsBinary}
		if file.Path == "" {
			return nil, errors.New("the diff has a file with no name; write it again with `git diff`")
		}
		if p.IsRename {
			file.OldPath = clean(p.OldName, prefixes)
		}
		if i, twice := position[file.Path]; twice {
			// The file appears twice, as in a series of patches. Later patches shift the earlier line numbers, so put the whole file in scope.
			files[i].Whole = true
			files[i].Hunks = nil
			continue
		}
		if _, patchedBefore := position[file.OldPath]; patchedBefore {
			file.Whole = true
		}
		if !file.Whole {
			file.Hunks = make([]events.Hunk, len(p.TextFragments))
		}
		for i := range file.Hunks {
			fragment := p.TextFragments[i]
			if fragment.NewPosition < 0 || fragment.NewPosition > math.MaxInt32/2 {
				return nil, fmt.Errorf("the diff has a hunk at line %d of %.200q; write it again with `git diff`", fragment.NewPosition, file.Path)
			}
			file.Hunks[i] = hunk(fragment)
		}
		position[file.Path] = len(files)
		files = append(files, file)
	}
	return files, nil
}

func hunk(fragment *gitdiff.TextFragment) events.Hunk {
	start := max(int(fragment.NewPosition), 1)
	if fragment.NewLines <= 0 {
		// A removal with no context has no new lines, so use the lines on either side of it.
		return events.Hunk{Start: start, End: int(fragment.NewPosition) + 1}
	}
	h := events.Hunk{Start: start, End: start + int(fragment.NewLines) - 1}
	var code strings.Builder
	number := start
	for _, line := range fragment.Lines {
		if line.Op == gitdiff.OpDelete {
			continue
		}
		last := len(h.Added) - 1
		switch {
		case line.Op != gitdiff.OpAdd:
		case last >= 0 && h.Added[last].End == number-1:
			h.Added[last].End = number
		default:
			h.Added = append(h.Added, events.Lines{Start: number, End: number})
		}
		code.WriteString(line.Line)
		number++
	}
	h.Code = strings.ToValidUTF8(code.String(), "\ufffd")
	return h
}

func clean(name string, prefixes []string) string {
	for _, prefix := range prefixes {
		if rest, ok := strings.CutPrefix(name, prefix); ok {
			name = rest
			break
		}
	}
	return events.CleanPath(strings.ToValidUTF8(name, "\ufffd"))
}
