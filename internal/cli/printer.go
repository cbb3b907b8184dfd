package cli

import (
	"bufio"
	"cmp"
	"errors"
	"os"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/report"
)

// maxErrors is how many errors a command prints. A large file may have one on every line.
const maxErrors = 50

// printer writes decisions as they come, and tracks their combined exit status.
type printer struct {
	out     *bufio.Writer
	options report.Options
	// held are the decisions that are kept until the end, because SARIF is one file for all of them.
	held              []*events.Decision
	status            status
	printed, failures int
}

func newPrinter(o *output) *printer {
	return &printer{out: bufio.NewWriterSize(os.Stdout, 64<<10), options: o.options()}
}

func (p *printer) print(d *events.Decision) error {
	p.status = p.status.and(gateStatus(d.Gate))
	if p.options.Format == report.FormatSARIF {
		p.held = append(p.held, d)
		return nil
	}
	p.separate()
	err := report.Write(p.out, d, p.options)
	if errors.Is(err, report.ErrUndecided) {
		p.warn("%v", err)
		return nil
	}
	return err
}

func (p *printer) printClosed(c *events.Closed) error {
	p.status = p.status.and(gateStatus(c.Gate))
	p.separate()
	return report.WriteClosed(p.out, c, p.options)
}

func (p *printer) separate() {
	p.printed++
	if p.printed > 1 && (p.options.Format == report.FormatText || p.options.Format == report.FormatMarkdown) {
		_ = p.out.WriteByte('\n') // finish reports a failed write
	}
}

// warn flushes standard output before it writes a warning, so that the two streams stay in order.
func (p *printer) warn(format string, args ...any) {
	_ = p.out.Flush()
	warn(format, args...)
}

func (p *printer) fail(err error) {
	p.status = statusBad
	p.failures++
	if p.failures <= maxErrors {
		p.warn("%v", err)
	}
}

// finish writes whatever is still held or buffered, and returns the command's error or exit status.
func (p *printer) finish() (err error) {
	if len(p.held) > 0 {
		err = report.WriteSARIF(p.out, p.held, p.options.Root)
	}
	if p.failures > maxErrors {
		p.warn("and %d more errors", p.failures-maxErrors)
	}
	return cmp.Or[error](err, p.out.Flush(), p.status)
}
