package implement

import (
	"context"
	"slices"
	"strings"
)

// checkTestKept checks that the change did not pass by undoing the test. It compares
// lines, not files, because some languages keep tests beside the code.
func (a attempt) checkTestKept(ctx context.Context, red, green string) error {
	written, err := a.changed(ctx, a.base, red, "d")
	if err != nil {
		return err
	}
	changed, err := a.changed(ctx, red, green, "a")
	if err != nil {
		return err
	}
	for _, path := range written {
		if !slices.Contains(changed, path) {
			continue
		}
		before := a.lines(ctx, a.base, path)
		after := a.lines(ctx, green, path)
		for line, count := range a.lines(ctx, red, path) {
			if added := count - before[line]; added > 0 && after[line] < added {
				return stepError("the change altered the new test in %s", path)
			}
		}
	}
	return nil
}

// changed lists the paths that differ between two trees. The filter is git's: "a" leaves out
// added files, "d" leaves out deleted files, and "M" keeps only modified files.
func (a attempt) changed(ctx context.Context, from, to, filter string) ([]string, error) {
	out, err := a.worktree.git(ctx, "diff-tree", "-r", "-z", "--name-only", "--diff-filter="+filter, from, to)
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 }), err
}

// lines counts a file's lines, without the spacing that a formatter may change. A tree that lacks the file has none.
func (a attempt) lines(ctx context.Context, tree, path string) map[string]int {
	text, _ := a.worktree.git(ctx, "cat-file", "blob", tree+":"+path)
	counts := map[string]int{}
	for line := range strings.Lines(text) {
		if squeezed := strings.Join(strings.Fields(line), ""); squeezed != "" {
			counts[squeezed]++
		}
	}
	return counts
}
