package terminal

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"golang.org/x/term"
)

// Progress is a bar that is redrawn in place. It draws nothing unless its file is a terminal.
type Progress struct {
	file  *os.File
	width int
	drawn time.Time
}

// NewProgress returns a bar on a file, usually standard error.
func NewProgress(file *os.File) *Progress {
	width, _, _ := term.GetSize(int(file.Fd()))
	return &Progress{file: file, width: width}
}

// Show draws the bar, at most ten times a second. With no total, it gives only the note.
func (p *Progress) Show(done, total int, note string) {
	if p.width == 0 || time.Since(p.drawn) < time.Second/10 {
		return
	}
	p.drawn = time.Now()
	if total > 0 {
		const cells = 24
		done = min(done, total)
		filled := cells * done / total
		note = fmt.Sprintf("%s%s %3d%% %s", strings.Repeat("█", filled), strings.Repeat("░", cells-filled), 100*done/total, note)
	}
	line := []rune(note)
	_, _ = fmt.Fprintf(p.file, "\r\x1b[K%s", string(line[:min(len(line), p.width-1)]))
}

// Clear takes the bar away, so that something else can be printed.
func (p *Progress) Clear() {
	if !p.drawn.IsZero() {
		p.drawn = time.Time{}
		_, _ = fmt.Fprint(p.file, "\r\x1b[K")
	}
}

// CountLines counts a file's lines, as the total for a bar. It returns 0 for a file over limit bytes, or a pipe, which can be read only once.
func CountLines(path string, limit int64) (lines int) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > limit {
		return 0
	}
	file, err := os.Open(path)
	if err != nil {
		return 0
	}
	defer func() { _ = file.Close() }()
	for buffer := make([]byte, 1<<16); err == nil; {
		var n int
		n, err = io.ReadFull(file, buffer)
		lines += bytes.Count(buffer[:n], []byte("\n"))
	}
	return lines
}
