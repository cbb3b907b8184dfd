package audit

import (
	"context"
	"fmt"
	"os"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/gavel/gavel/internal/lib/retry"
)

// Progress tells a person how far a long job has come. A short one shows nothing.
type Progress struct {
	out      *os.File
	terminal bool
	stop     context.CancelFunc
	running  sync.WaitGroup

	mu    sync.Mutex
	drawn bool
}

// ShowProgress redraws one line on a terminal, and elsewhere writes a line now and then.
func ShowProgress(out *os.File, doing string, source Source) *Progress {
	ctx, stop := context.WithCancel(context.Background())
	p := &Progress{out: out, terminal: term.IsTerminal(int(out.Fd())), stop: stop}
	interval := 5 * time.Second
	start := time.Now()
	if p.terminal {
		interval = 250 * time.Millisecond
	}
	p.running.Go(func() {
		for retry.Sleep(ctx, interval) == nil {
			messages, share := source.Progress()
			p.draw(progressLine(doing, messages, share, time.Since(start)))
		}
	})
	return p
}

func progressLine(doing string, messages int64, share float64, spent time.Duration) string {
	line := fmt.Sprintf("%s: %d messages read in %s", doing, messages, spent.Round(time.Second))
	if share > 0 && share < 1 {
		line += fmt.Sprintf(", about %d%% done", int(100*share))
	}
	return line
}

func (p *Progress) draw(line string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.drawn = p.terminal
	if p.terminal {
		fmt.Fprint(p.out, "\r\x1b[K"+line)
	} else {
		fmt.Fprintln(p.out, "gavel: "+line)
	}
}

// Around clears the progress line and then calls write, so that their output does not mix.
func (p *Progress) Around(write func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.drawn {
		fmt.Fprint(p.out, "\r\x1b[K")
	}
	p.drawn = false
	write()
}

// Stop takes the line away. It may be called twice.
func (p *Progress) Stop() {
	p.stop()
	p.running.Wait()
	p.Around(func() {})
}
