package implement

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// ownBranches is the prefix of the branches that only gavel writes to.
const ownBranches = "gavel/"

// Branch returns the name of the branch for a manifest's or a review's commits.
func Branch(name string) string {
	slug := regexp.MustCompile(`[^A-Za-z0-9_]+`).ReplaceAllString(name, "-")
	slug = strings.Trim(slug, "-")
	if slug != name || len(slug) > 80 {
		// Add a hash, so that two names with the same slug get different branches.
		slug = strings.TrimPrefix(fmt.Sprintf("%.60s-%.6s", slug, digest(name)), "-")
	}
	return ownBranches + slug
}

func digest(parts ...string) string {
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(strings.Join(parts, "\x00"))))
}

// branch is gavel's branch in a repository, held by one process at a time.
type branch struct {
	repository folder
	name       string
	// tip is the commit to build on. oldHead is the branch's own commit, or empty if the branch does not exist yet.
	tip, oldHead string
	// prefix begins the name of each of the branch's worktrees.
	prefix string
	lock   *flock.Flock
}

func (b *branch) ref() string { return "refs/heads/" + b.name }

// claim locks the branch, and removes any worktree that a killed run left behind.
func claim(ctx context.Context, repository folder, name string) (*branch, error) {
	common, err := repository.git(ctx, "rev-parse", "--path-format=absolute", "--git-common-dir")
	if err != nil {
		return nil, fmt.Errorf("the implementer needs a git repository in %s: %w", repository, err)
	}
	b := &branch{repository: repository, name: name, prefix: "gavel-" + digest(common, name) + "-"}
	b.lock = flock.New(filepath.Join(common, b.prefix+"lock"))
	if _, err := b.lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return nil, fmt.Errorf("lock the branch %s: %w", name, err)
	}
	if err := b.prepare(ctx); err != nil {
		b.release()
		return nil, err
	}
	return b, nil
}

func (b *branch) release() { _ = b.lock.Close() }

func (b *branch) prepare(ctx context.Context) error {
	listed, err := b.repository.git(ctx, "worktree", "list", "--porcelain")
	if err != nil {
		return err
	}
	var path string
	for line := range strings.SplitSeq(listed, "\n") {
		if named, ok := strings.CutPrefix(line, "worktree "); ok {
			path = named
			if strings.HasPrefix(filepath.Base(path), b.prefix) {
				b.discard(ctx, folder(path))
			}
		} else if line == "branch "+b.ref() {
			return fmt.Errorf("the branch %s is checked out in %s, and a commit would change it under you; switch to another branch there", b.name, path)
		}
	}
	b.oldHead, err = b.repository.git(ctx, "rev-parse", "--verify", "--quiet", b.ref())
	if err == nil && !b.merged(ctx) {
		b.tip = b.oldHead
		return nil
	}
	b.tip, err = b.repository.git(ctx, "rev-parse", "--verify", "--quiet", "HEAD")
	if err != nil {
		return fmt.Errorf("the repository in %s has no commit to start from; make one", b.repository)
	}
	return nil
}

// merged reports whether this is one of gavel's own branches, and the user has merged all of it. New work then starts from their HEAD.
func (b *branch) merged(ctx context.Context) bool {
	_, err := b.repository.git(ctx, "merge-base", "--is-ancestor", b.ref(), "HEAD")
	return err == nil && strings.HasPrefix(b.name, ownBranches)
}

// find returns the latest commit whose message has this line. It returns "" if there is none, or if that commit was reverted.
func (b *branch) find(ctx context.Context, line string) (string, error) {
	latest := func(text string) (string, error) {
		return b.repository.git(ctx, "log", "-1", "--format=%H", "--fixed-strings", "--grep="+text, b.tip, "--")
	}
	commit, err := latest(line)
	if commit == "" {
		return "", err
	}
	// A revert can itself be reverted, so the commit stands after an even number of them.
	for last, reverts := commit, 0; ; reverts++ {
		last, err = latest("This reverts commit " + last)
		switch {
		case last != "":
		case reverts%2 == 1:
			return "", err
		default:
			return commit, err
		}
	}
}

// checkout makes a worktree of the tip. It is detached, so that nothing a
// command commits there reaches the branch before advance puts it there.
func (b *branch) checkout(ctx context.Context) (folder, error) {
	path, err := os.MkdirTemp("", b.prefix)
	if err != nil {
		return "", err
	}
	if _, err := b.repository.git(ctx, "worktree", "add", "--quiet", "--detach", path, b.tip); err != nil {
		b.discard(ctx, folder(path))
		return "", err
	}
	return folder(path), nil
}

// discard removes a worktree. If that fails, the next claim tries again.
func (b *branch) discard(ctx context.Context, worktree folder) {
	_ = os.RemoveAll(string(worktree))
	_, _ = b.repository.git(ctx, "worktree", "remove", "--force", "--force", string(worktree))
}

// advance moves the branch to a commit, unless someone else has moved it.
func (b *branch) advance(ctx context.Context, commit string) error {
	_, err := b.repository.git(ctx, "update-ref", "-m", "gavel", b.ref(), commit, b.oldHead)
	return err
}
