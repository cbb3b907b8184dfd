package diff

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/gavel/gavel/internal/lib/lists"
)

// Comparison is a commit and what is compared with it: the work tree, or the index if Staged is set.
type Comparison struct {
	Repository
	From   string
	Staged bool
}

// Fork returns the commit at which HEAD branched off base.
func (r Repository) Fork(ctx context.Context, base string) (string, error) {
	commit, err := r.Commit(ctx, base)
	if err != nil {
		return "", err
	}
	fork, err := r.git(ctx, "merge-base", commit, "HEAD")
	if err != nil {
		return "", fmt.Errorf("HEAD and %.100q have no commit in common; in a shallow clone, fetch the history (fetch-depth: 0, or GIT_DEPTH: 0)", base)
	}
	return strings.TrimSpace(fork), nil
}

// Unborn returns the empty tree, to compare with, if the current branch has no commit yet.
func (r Repository) Unborn(ctx context.Context) (emptyTree string, unborn bool) {
	if _, err := r.Commit(ctx, "HEAD"); err == nil {
		return "", false
	}
	id, err := r.git(ctx, "hash-object", "-t", "tree", "--stdin")
	return strings.TrimSpace(id), err == nil
}

// DefaultBranch returns the branch that changes are usually merged into.
func (r Repository) DefaultBranch(ctx context.Context) (string, error) {
	// origin/HEAD may be missing, or name a branch that has since been renamed.
	remote, _ := r.git(ctx, "symbolic-ref", "--short", "refs/remotes/origin/HEAD")
	for name := range strings.FieldsSeq(remote + " origin/main origin/master main master origin/trunk trunk origin/develop develop") {
		if _, err := r.Commit(ctx, name); err == nil {
			return name, nil
		}
	}
	return "", errors.New("the repository has no branch main, master, trunk or develop to compare with; name one with --base")
}

// Text returns the diff, with this many lines of context around each change.
func (c Comparison) Text(ctx context.Context, around int) (string, error) {
	return c.diff(ctx, nil, textOptions(around)...)
}

// ForcedText is like Text for the given files only, and shows them even if git thinks that they are binary.
func (c Comparison) ForcedText(ctx context.Context, around int, files []string) (string, error) {
	pathspecs := lists.Map(files, func(file string) string { return ":(literal)" + file })
	return c.diff(ctx, pathspecs, append(textOptions(around), "--text")...)
}

// textOptions override whatever the user has configured for reading diffs.
func textOptions(around int) []string {
	return []string{
		"--no-color", "--no-ext-diff", "--no-textconv", "--src-prefix=a/", "--dst-prefix=b/",
		"--unified=" + strconv.Itoa(around), "--inter-hunk-context=0", "--find-renames", "--submodule=short",
	}
}

// Names returns the changed files that match the pathspecs. A renamed file is there under both names.
func (c Comparison) Names(ctx context.Context, pathspecs ...string) (map[string]bool, error) {
	names, err := c.diff(ctx, pathspecs, "--name-only", "--no-renames", "-z")
	return nameSet(names), err
}

func (c Comparison) diff(ctx context.Context, pathspecs []string, options ...string) (string, error) {
	args := append([]string{"diff"}, options...)
	if c.Staged {
		args = append(args, "--cached")
	}
	args = append(args, c.From, "--")
	return c.git(ctx, append(args, pathspecs...)...)
}

// Unstaged returns the files that differ between the index and the work tree.
func (r Repository) Unstaged(ctx context.Context) (map[string]bool, error) {
	names, err := r.git(ctx, "diff", "--name-only", "--no-renames", "-z")
	return nameSet(names), err
}

// Tracked returns the files in the index.
func (r Repository) Tracked(ctx context.Context) (map[string]bool, error) {
	names, err := r.git(ctx, "ls-files", "-z")
	return nameSet(names), err
}

func nameSet(list string) map[string]bool {
	names := map[string]bool{}
	for name := range strings.SplitSeq(list, "\x00") {
		if name != "" {
			names[clean(name, nil)] = true
		}
	}
	return names
}

// Generated returns the files in a commit that have a marker such as "Code generated ... DO NOT EDIT" near the top.
func (r Repository) Generated(ctx context.Context, commit string) map[string]bool {
	const marker, topLines = `^(//|#|/?\*|--|<!--| )+(Code generated .*DO NOT EDIT|@generated)`, 20
	// Ignore the error: git grep fails when nothing matches. Any other failure is safe too, as it only means that more files are judged.
	matches, _ := r.git(ctx, "grep", "--no-color", "--no-column", "-z", "-n", "-I", "-E", "-e", marker, commit)
	names := map[string]bool{}
	for match := range strings.Lines(matches) {
		name, rest, _ := strings.Cut(match, "\x00")
		number, _, _ := strings.Cut(rest, "\x00")
		name, whole := strings.CutPrefix(name, commit+":")
		if line, err := strconv.Atoi(number); whole && err == nil && line <= topLines {
			names[name] = true
		}
	}
	return names
}
