package codereview

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/gavel/gavel/events"
)

// A scanner's path is always a file name. A model or a person may write "cart.go (Total)" or "the checkout handler"
// instead. That must not put a finding out of scope, so the functions here look for the files that such a text names.

var (
	pathWord = regexp.MustCompile("[^\\s:@#()\\[\\]<>,;`'\"*]+")
	// checkoutFolder matches a path that starts with a home folder, a variable, or a host name as in a Go import path.
	checkoutFolder = regexp.MustCompile(`^(~|\$[\w{}]+|%\w+%|[\w-]+\.(com|org|io|net))[/\\]`)
	// bareRelativePath matches a folder, or a file with no extension.
	bareRelativePath = regexp.MustCompile(`^[^/\s]+/\S*$`)
)

// pathMeant returns the changed file that a source's path names among other words, or else the path as it is.
func (r *rules) pathMeant(s events.Source) string {
	if isScanned(s) || r.isChanged(s.Path) {
		return s.Path
	}
	if names := r.filesNamed(s.Path); len(names) == 1 && r.isChanged(names[0]) {
		return names[0]
	}
	return s.Path
}

// outOfScope says why a source does not belong to the change, or returns "" if it does or may.
func (r *rules) outOfScope(s events.Source) string {
	why := r.params.Scope.OutOfScope(r.changes, events.Finding{Title: s.Text, Rule: s.Rule, Path: s.Path, Line: s.Line, EndLine: s.EndLine})
	if why == "" || isScanned(s) || r.isChanged(s.Path) {
		return why
	}
	names := r.filesNamed(s.Path)
	if len(names) == 0 && !bareRelativePath.MatchString(s.Path) || slices.ContainsFunc(names, r.isChanged) {
		return ""
	}
	return why
}

// filesNamed returns the words of a text that are files' paths. One that starts outside the repository is made absolute.
func (r *rules) filesNamed(text string) []string {
	repository := path.Base(events.CleanPath(r.changes.Root)) + "/"
	var names []string
	for _, word := range pathWord.FindAllString(text, -1) {
		word = strings.TrimRight(word, ".")
		if checkoutFolder.MatchString(word) {
			word = "/" + word
		} else if rest, ok := strings.CutPrefix(word, repository); ok && strings.Contains(rest, "/") && r.isChanged(rest) {
			word = rest
		}
		if events.LooksLikeFile(word) {
			names = append(names, word)
		}
	}
	return slices.Compact(names)
}

func (r *rules) isChanged(name string) bool {
	files, _ := r.changes.Locate(name)
	return len(files) > 0
}
