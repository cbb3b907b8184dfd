package diff

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/gavel/gavel/events"
)

// Repository is a git work tree.
type Repository struct {
	// Root is its top folder, as an absolute path.
	Root string
}

// Find returns the repository that a folder is in.
func Find(ctx context.Context, dir string) (Repository, error) {
	// --show-toplevel would resolve symbolic links. Tools report paths through those links, so the root must keep them.
	up, err := Repository{Root: dir}.git(ctx, "rev-parse", "--show-cdup")
	if err != nil {
		return Repository{}, err
	}
	root, err := filepath.Abs(filepath.Join(dir, strings.TrimSpace(up)))
	return Repository{Root: root}, err
}

// Commit returns the id of the commit that a branch, tag or other revision names.
func (r Repository) Commit(ctx context.Context, ref string) (string, error) {
	id, err := r.git(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{commit}")
	if err != nil {
		return "", fmt.Errorf("the repository has no commit %.100q; fetch it, and in CI write a branch as origin/BRANCH", ref)
	}
	return strings.TrimSpace(id), nil
}

// Diff returns how the work tree differs from the commit at which it branched off base.
// It goes by the work tree and not by HEAD, because that is what the judges read.
func (r Repository) Diff(ctx context.Context, base string) (string, error) {
	fork, err := r.Fork(ctx, base)
	if err != nil {
		return "", err
	}
	return Comparison{Repository: r, From: fork}.Text(ctx, 3)
}

// Untracked returns the files that git neither tracks nor ignores. They are new, but no diff shows them.
func (r Repository) Untracked(ctx context.Context) ([]events.ChangedFile, error) {
	names, err := r.git(ctx, "ls-files", "-z", "--others", "--exclude-standard")
	var files []events.ChangedFile
	for name := range strings.SplitSeq(names, "\x00") {
		name = clean(name, nil)
		if name != "" {
			files = append(files, events.ChangedFile{Path: name, Whole: true})
		}
	}
	return files, err
}

// File returns a file's content at a commit, or an error that is os.ErrNotExist. The name is from the root.
func (r Repository) File(ctx context.Context, commit, name string) ([]byte, error) {
	listed, err := r.git(ctx, "--literal-pathspecs", "ls-tree", commit, "--", name)
	if err != nil {
		return nil, err
	}
	if listed == "" {
		return nil, os.ErrNotExist
	}
	content, err := r.git(ctx, "cat-file", "blob", commit+":"+name)
	return []byte(content), err
}

func (r Repository) git(ctx context.Context, args ...string) (string, error) {
	return r.output(exec.CommandContext(ctx, "git", args...))
}

func (r Repository) output(cmd *exec.Cmd) (string, error) {
	var stderr bytes.Buffer
	cmd.Dir = r.Root
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if errors.Is(err, exec.ErrNotFound) {
		return "", errors.New("git is not installed")
	}
	if err != nil {
		return "", fmt.Errorf("git: %.500s", cmp.Or(strings.TrimSpace(stderr.String()), err.Error()))
	}
	return string(out), nil
}
