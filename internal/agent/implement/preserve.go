package implement

import (
	"context"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/gavel/gavel/events/wording"
)

// testPath matches the usual names of tests, of their folders and of their expected output.
var testPath = regexp.MustCompile(`(?i:(^|[/_.-])(tests?|specs?|testdata|conftest|snap|golden|bats)([/_.-]|$))|[a-z0-9](Tests?|Spec)\.\w+$`)

// checkPreserved checks a refactoring. A suite that passes before and after the change is not enough, so it also
// checks that the tests were not altered, and that they cover the changed code.
func (a attempt) checkPreserved(ctx context.Context, before, after string) error {
	altered, err := a.changed(ctx, a.base, after, "a")
	if err != nil {
		return err
	}
	for _, path := range altered {
		if testPath.MatchString(path) && !a.job.lists(path) && a.losesLines(ctx, a.base, after, path) {
			return stepError("a refactoring must pass the tests as they were, and the change altered %s; if it is meant to, list that file in the item's files", path)
		}
	}
	// A file that is deleted whole needs no test, since the suite passes without it.
	edited, err := a.changed(ctx, before, after, "M")
	if err != nil {
		return err
	}
	code := slices.DeleteFunc(edited, testPath.MatchString)
	if len(code) == 0 {
		return nil
	}
	return a.checkCovered(ctx, before, code)
}

func (j Job) lists(path string) bool {
	return slices.ContainsFunc(j.Files, func(entry string) bool {
		name, _, _ := strings.Cut(strings.TrimPrefix(strings.TrimSpace(entry), "./"), ":")
		return name == path
	})
}

func (a attempt) losesLines(ctx context.Context, before, after, path string) bool {
	kept := a.lines(ctx, after, path)
	for line, count := range a.lines(ctx, before, path) {
		if kept[line] < count {
			return true
		}
	}
	return false
}

// checkCovered takes the files out of the tree, and expects the suite to fail. That works in any
// language, but it shows only that the suite needs one of the files, and not that it runs each line.
func (a attempt) checkCovered(ctx context.Context, tree string, files []string) error {
	if err := a.restore(ctx, tree); err != nil {
		return err
	}
	root, err := os.OpenRoot(string(a.worktree))
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	for _, file := range files {
		if err := root.RemoveAll(file); err != nil {
			return err
		}
	}
	failure, err := a.runSuite(ctx, tree)
	if err == nil && failure == "" {
		return stepError("no test covers the refactoring, since the suite also passes without %s", wording.Clip(strings.Join(files, ", "), 200))
	}
	return err
}
