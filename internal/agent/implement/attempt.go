package implement

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/gavel/gavel/internal/agent/process"
)

// attempt takes one job through the test-first steps.
type attempt struct {
	commands Commands
	job      Job
	worktree folder
	// base is the commit that the worktree began at.
	base string
}

func (a attempt) run(ctx context.Context, message string) (commit string, err error) {
	if err := a.baseline(ctx); err != nil {
		return "", err
	}
	before, err := a.write(ctx, WriteTest, a.commands.WriteTest, a.base, "")
	if err != nil {
		return "", err
	}
	failure, err := a.runSuite(ctx, before)
	if err != nil {
		return "", err
	}
	if failure == "" && !a.job.PreservesBehaviour {
		return "", stepError(`the suite passes with the new test and no change, so the test proves nothing; if the item is a pure refactoring, give it "preserves_behaviour": true`)
	}
	after, err := a.write(ctx, Change, a.commands.Change, before, failure)
	if err != nil {
		return "", err
	}
	if err := a.checkTestKept(ctx, before, after); err != nil {
		return "", err
	}
	if _, err := a.command(a.commands.Test, nil).Run(ctx); err != nil {
		return "", stepError("the suite does not pass after the change: %v", err)
	}
	if failure == "" {
		if err := a.checkPreserved(ctx, before, after); err != nil {
			return "", err
		}
	}
	return a.commit(ctx, after, message)
}

func (a attempt) command(args []string, stdin []byte, env ...string) process.Command {
	return process.Command{
		Args: args, Dir: string(a.worktree), Stdin: stdin, Timeout: a.commands.Timeout,
		Env: append(environment(a.job.Env...), env...),
	}
}

// baseline checks that the suite passes before any change. Otherwise a failure after adding the new test would prove nothing.
func (a attempt) baseline(ctx context.Context) error {
	if len(a.commands.Setup) > 0 {
		if _, err := a.command(a.commands.Setup, nil).Run(ctx); err != nil {
			return fmt.Errorf("the implementer's setup command failed: %w", err)
		}
	}
	if _, err := a.command(a.commands.Test, nil).Run(ctx); err != nil {
		return fmt.Errorf("the suite must pass in a fresh checkout of %.10s before any change; fix it or the setup command: %w", a.base, err)
	}
	return a.restore(ctx, a.base)
}

// write runs a step, and returns the tree that it made. The step must change a file,
// except that a refactoring may be covered by the tests that are already there.
func (a attempt) write(ctx context.Context, step Step, args []string, from, failure string) (string, error) {
	input, err := a.job.Input(step, failure)
	if err != nil {
		return "", err
	}
	output, err := a.command(args, input, "GAVEL_STEP="+string(step)).Run(ctx)
	if a.job.Printed != nil {
		a.job.Printed(output)
	}
	if errors.Is(err, process.ErrNotStarted) {
		return "", fmt.Errorf("the implementer's %s command: %w", step, err)
	}
	if err != nil {
		return "", stepError("%s failed: %v", step, err)
	}
	tree, err := a.worktree.script(ctx, []string{"add", "--all"}, []string{"write-tree"})
	if err != nil {
		return "", stepError("%s left files that git cannot record: %v", step, err)
	}
	if step == WriteTest && a.job.PreservesBehaviour {
		return tree, nil
	}
	changed, err := a.worktree.git(ctx, "diff-tree", "--name-only", from, tree)
	if err == nil && changed == "" {
		err = stepError("%s changed no file", step)
	}
	return tree, err
}

// runSuite tests the worktree, and then restores it to the tree. It returns the suite's output if it fails, and "" if it passes.
func (a attempt) runSuite(ctx context.Context, tree string) (failure string, err error) {
	output, err := a.command(a.commands.Test, nil).Run(ctx)
	if err == nil {
		return "", a.restore(ctx, tree)
	}
	if _, failed := errors.AsType[*process.ExitError](err); !failed {
		return "", stepError("the suite gave no result: %v", err)
	}
	return cmp.Or(output, err.Error()), a.restore(ctx, tree)
}

// restore drops what the suite left behind, other than ignored files, so that it is not committed.
func (a attempt) restore(ctx context.Context, tree string) error {
	_, err := a.worktree.script(ctx, []string{"read-tree", "--reset", "-u", tree}, []string{"clean", "-ffdq"})
	return err
}

// commit makes a single commit of the tree on top of base, replacing any commits that the commands made. The repository's hooks run.
func (a attempt) commit(ctx context.Context, tree, message string) (string, error) {
	if _, err := a.worktree.git(ctx, "update-ref", "--no-deref", "HEAD", a.base); err != nil {
		return "", err
	}
	if err := a.restore(ctx, tree); err != nil {
		return "", err
	}
	args := []string{"git"}
	if _, err := a.worktree.git(ctx, "var", "GIT_AUTHOR_IDENT"); err != nil {
		args = append(args, "-c", "user.name=gavel", "-c", "user.email=gavel@localhost")
	}
	args = append(args, "commit", "--quiet", "--cleanup=whitespace", "--file=-")
	if _, err := a.command(args, []byte(message)).Run(ctx); err != nil {
		return "", stepError("the commit was refused: %v", err)
	}
	return a.worktree.git(ctx, "rev-parse", "HEAD")
}
