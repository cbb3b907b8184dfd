//go:build unix

package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"syscall"
	"time"

	"github.com/gavel/gavel/internal/lib/retry"
)

// process is a server or a worker, which may be killed and started again. One goroutine at a time uses it.
type process struct {
	name, logFile string
	command, env  []string
	// health is a URL that answers 200 while the process is doing its work.
	health string

	cmd    *exec.Cmd
	exited chan struct{}
	logged int64 // the length of the log at the last start
}

func (p *process) start() error {
	out, err := os.OpenFile(p.logFile, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	defer out.Close()
	if p.logged, err = out.Seek(0, io.SeekEnd); err != nil {
		return err
	}
	cmd := exec.Command(p.command[0], p.command[1:]...)
	exited := make(chan struct{})
	cmd.Env = p.env
	cmd.Stdout = out
	cmd.Stderr = out
	if err := cmd.Start(); err != nil {
		return err
	}
	p.cmd = cmd
	p.exited = exited
	go func() {
		_ = cmd.Wait()
		close(exited)
	}()
	return nil
}

func (p *process) signal(signal syscall.Signal) { _ = p.cmd.Process.Signal(signal) }

func (p *process) kill() {
	if p.cmd != nil {
		p.signal(syscall.SIGKILL)
		<-p.exited
	}
}

// checkRunning fails if the process has exited without being asked to, even as it started.
func (p *process) checkRunning() error {
	select {
	case <-p.exited:
	default:
		return nil
	}
	all, err := os.ReadFile(p.logFile)
	if err != nil {
		return err
	}
	since := all[p.logged:]
	return fmt.Errorf("%s exited by itself (%s):\n%s", p.name, p.cmd.ProcessState, since[max(0, len(since)-2000):])
}

func (p *process) healthy() error {
	client := http.Client{Timeout: 2 * time.Second}
	response, err := client.Get(p.health)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if why, _ := io.ReadAll(response.Body); response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %s", p.name, bytes.TrimSpace(why))
	}
	return nil
}

func waitHealthy(ctx context.Context, processes ...*process) error {
	ctx, crashed := context.WithCancelCause(ctx)
	defer crashed(nil)
	return eventually(ctx, func() (unhealthy error) {
		for _, p := range processes {
			if err := p.checkRunning(); err != nil {
				crashed(err)
			}
			unhealthy = cmp.Or(unhealthy, p.healthy())
		}
		return unhealthy
	})
}

// eventually returns nil once try does, or else the last error when ctx ends.
func eventually(ctx context.Context, try func() error) error {
	if err := retry.Do(ctx, retry.Every(100*time.Millisecond), try); err != nil {
		return fmt.Errorf("%w: %w", context.Cause(ctx), err)
	}
	return nil
}
