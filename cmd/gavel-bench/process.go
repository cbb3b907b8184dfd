package main

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"time"
)

// process is a running `gavel serve`.
type process struct {
	cmd *exec.Cmd
	// startup is the time from its start until it was ready.
	startup time.Duration
	kill    func() error
}

// serve starts the real program. It uses its embedded server, unless the rig already has a server or needs a cluster.
func (r *rig) serve(ctx context.Context) (*process, error) {
	if r.address != "" || r.cluster {
		if err := r.setUp(ctx); err != nil {
			return nil, err
		}
		return r.launch(ctx, "--nats", r.address, "--creds", r.creds)
	}
	listen, err := freeAddress(ctx)
	if err != nil {
		return nil, err
	}
	r.address = "nats://" + listen
	p, err := r.launch(ctx, "--data", r.dir, "--listen", listen, "--sync", r.sync)
	if err != nil {
		return nil, err
	}
	return p, r.setUp(ctx)
}

// restart kills a process, and starts it again in the same way.
func (r *rig) restart(ctx context.Context, p *process) (*process, error) {
	if err := p.kill(); err != nil {
		return nil, err
	}
	return r.start(ctx, p.cmd.Args[1:])
}

func (r *rig) launch(ctx context.Context, flags ...string) (*process, error) {
	return r.start(ctx, append([]string{"serve", "--prefix", r.storage.Namespace.String(), "--http", "127.0.0.1:0", "--log-format", "json"}, flags...))
}

func (r *rig) start(ctx context.Context, args []string) (*process, error) {
	p := &process{cmd: exec.CommandContext(ctx, r.gavel, args...)}
	began := time.Now()
	log, err := p.cmd.StderrPipe()
	if err == nil {
		err = p.cmd.Start()
	}
	if err != nil {
		return nil, fmt.Errorf("%w; build ./cmd/gavel, and name the program with --gavel", err)
	}
	p.kill = sync.OnceValue(func() error {
		_ = p.cmd.Process.Kill()
		_ = p.cmd.Wait() // the error only says that it was killed
		return nil
	})
	r.onClose(p.kill)
	lines := bufio.NewScanner(log)
	relay := func() (ready bool) {
		for lines.Scan() {
			var entry struct{ Level, Msg string }
			_ = json.Unmarshal(lines.Bytes(), &entry) // a line that is not JSON is shown
			if entry.Msg == "ready" {
				return true
			}
			if entry.Level != "INFO" {
				note("%s", lines.Text())
			}
		}
		return false
	}
	if !relay() {
		return nil, fmt.Errorf("%s serve stopped before it was ready", r.gavel)
	}
	p.startup = time.Since(began)
	go relay()
	return p, nil
}

// stop interrupts the process and waits for it to exit, so that it can store its state.
func (p *process) stop() error {
	if err := p.cmd.Process.Signal(os.Interrupt); err != nil {
		return err
	}
	return p.cmd.Wait()
}

// peakMiB is the most memory that the process has had resident.
func (p *process) peakMiB() (float64, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.cmd.Process.Pid))
	if err != nil {
		return 0, fmt.Errorf("memory is measured only on Linux: %w", err)
	}
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	digits, _, _ := strings.Cut(strings.TrimSpace(rest), " ")
	kib, err := strconv.ParseFloat(digits, 64)
	return kib / 1024, err
}
