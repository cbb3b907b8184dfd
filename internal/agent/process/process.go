// Package process runs the operator's commands and leaves nothing running:
// whatever a command starts ends with it, and with gavel, even when gavel is killed.
package process

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/gavel/gavel/events"
)

// grace is how long a command has to end after it is asked to, and how long its children have to close its output.
const grace = time.Second

// ErrNotStarted says that a program is missing or may not be run.
var ErrNotStarted = errors.New("could not start")

// Command is a program and its arguments. No shell reads them.
type Command struct {
	Args []string
	Dir  string
	// Env is the whole environment, or nil for gavel's own.
	Env     []string
	Stdin   []byte
	Timeout time.Duration
}

// ExitError says that a command ran to its end and reported a failure, as
// opposed to one that could not start, hung or was killed.
type ExitError struct{ Status int }

func (e *ExitError) Error() string { return fmt.Sprintf("exited with status %d", e.Status) }

// Output returns the command's standard output, and ends a command that prints more than limit bytes.
// An error quotes the end of its standard error.
func (c Command) Output(ctx context.Context, limit int) ([]byte, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	stdout := &capped{limit: limit, full: func() { stop(fmt.Errorf("printed more than %d KiB, which is the limit", limit>>10)) }}
	var stderr tail
	err := c.run(ctx, stdout, &stderr)
	return stdout.data, c.explain(err, &stderr)
}

// Run returns the end of everything that the command printed. An error quotes it too.
func (c Command) Run(ctx context.Context) (string, error) {
	var output tail
	err := c.run(ctx, &output, &output)
	return output.String(), c.explain(err, &output)
}

func (c Command) run(ctx context.Context, stdout, stderr io.Writer) error {
	ctx, stop := context.WithTimeoutCause(ctx, c.Timeout, fmt.Errorf("did not finish within %s", events.Duration(c.Timeout)))
	defer stop()
	cmd := exec.CommandContext(ctx, c.Args[0], c.Args[1:]...)
	cmd.Dir = c.Dir
	cmd.Env = c.Env
	cmd.WaitDelay = grace
	cmd.Stdin = bytes.NewReader(c.Stdin)
	cmd.Stdout = stdout
	cmd.Stderr = stderr
	end, err := start(cmd)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrNotStarted, err)
	}
	err = cmd.Wait()
	end()
	exit, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case errors.Is(err, exec.ErrWaitDelay):
		// The command succeeded, and left a child behind that has now been ended.
		return nil
	case exited && exit.Exited():
		return &ExitError{Status: exit.ExitCode()}
	case exited:
		return fmt.Errorf("was ended by %w", err)
	}
	return err
}

// explain adds the program's name and the end of its output to an error. It leaves out the arguments, which may hold a secret.
func (c Command) explain(err error, output *tail) error {
	if err == nil {
		return nil
	}
	program := filepath.Base(c.Args[0])
	if last := output.last(quoted); last != "" {
		return fmt.Errorf("%s %w: %s", program, err, last)
	}
	return fmt.Errorf("%s %w", program, err)
}
