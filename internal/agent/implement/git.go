package implement

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// folder is a place to run git in.
type folder string

// git returns what the command printed, without the last line break.
func (f folder) git(ctx context.Context, args ...string) (string, error) {
	// Git is never cancelled, because it would leave lock files in the user's repository.
	cmd := exec.CommandContext(context.WithoutCancel(ctx), "git", args...)
	var stderr bytes.Buffer
	cmd.Dir = string(f)
	cmd.Env = environment()
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %s", args[0], cmp.Or(strings.TrimSpace(stderr.String()), err.Error()))
	}
	return strings.TrimRight(string(out), "\r\n"), nil
}

// script runs git commands until one fails, and returns what the last printed.
func (f folder) script(ctx context.Context, commands ...[]string) (out string, err error) {
	for _, args := range commands {
		out, err = f.git(ctx, args...)
		if err != nil {
			break
		}
	}
	return out, err
}

// environment returns gavel's environment without the variables that git sets for a hook.
// Those would point commands in the worktree at the user's index and files.
func environment(more ...string) []string {
	local := []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX", "PWD"}
	inherited := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(local, name)
	})
	return append(inherited, more...)
}
