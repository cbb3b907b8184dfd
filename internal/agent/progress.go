package agent

import (
	"cmp"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/events/wording"
	doc "github.com/gavel/gavel/internal/report/document"
)

// Progress is the start or the end of one agent's task.
type Progress struct {
	aggregate.Key
	Agent string
	Role  events.Role
	// Judge is the seat, and Stage is its stage on a committee. Items is set instead for roles other than judge.
	Judge string
	Stage int
	Items []string

	Done bool
	// Result is the verdict or the choice, and is empty for a task that was dropped. Note is the reasoning or the failure.
	Result, Note string
	Took         time.Duration
}

func (p Progress) name() string {
	return cmp.Or(p.Judge, strings.TrimSpace(string(p.Role)+" "+strings.Join(p.Items, " ")))
}

// Log is a Runner.Watch that writes to a log.
func Log(logger *slog.Logger) func(Progress) {
	return func(p Progress) {
		log := logger.With("pipeline", p.Pipeline, "review", p.Review, "agent", p.Agent, "task", p.name())
		switch {
		case !p.Done:
			log.Debug("started")
		case p.Result == events.VerdictFailed:
			log.Warn("failed", "reason", p.Note, "took", p.Took.String())
		case p.Result == "":
			log.Info("stopped", "took", p.Took.String())
		default:
			log.Info("answered", "result", p.Result, "took", p.Took.String())
		}
	}
}

// ProgressPrinter shows progress to a person: a line as each task ends and, on a terminal, a timer for the running tasks.
type ProgressPrinter struct {
	Out   io.Writer
	Width int
	Color bool
	// Live says that Out is a terminal, whose last line can be redrawn.
	Live bool

	mu      sync.Mutex
	working []string
	since   time.Time
	clock   *time.Timer
	stage   int
}

// Watch shows the start or the end of a task. It fits Runner.Watch.
func (pp *ProgressPrinter) Watch(p Progress) {
	pp.mu.Lock()
	defer pp.mu.Unlock()
	name := doc.Plain(p.name())
	if p.Stage > pp.stage {
		pp.stage = p.Stage
		pp.print(doc.Textf("Stage %d", p.Stage).Bold())
	}
	if !p.Done {
		if len(pp.working) == 0 {
			pp.since = time.Now()
		}
		pp.working = append(pp.working, name)
	} else {
		pp.working = slices.DeleteFunc(pp.working, func(other string) bool { return other == name })
		pp.print(pp.line(name, p))
	}
	pp.redraw()
}

func (pp *ProgressPrinter) width() int { return cmp.Or(pp.Width, 100) }

func (pp *ProgressPrinter) line(name string, p Progress) doc.Line {
	mark := doc.Text("✓ ").In(doc.Good)
	switch p.Result {
	case "", resultUnfinished:
		mark = doc.Text("· ").In(doc.Muted)
	case events.VerdictFailed:
		mark = doc.Text("✗ ").In(doc.Bad)
	}
	head := doc.Join(mark, doc.Text(name).Bold(),
		doc.Textf(": %s", cmp.Or(p.Result, "stopped")), doc.Textf(" (%s)", p.Took.Round(100*time.Millisecond)).In(doc.Muted))
	note := doc.Plain(p.Note)
	if p.Result != events.VerdictFailed && p.Result != resultUnfinished {
		// Clip the note, since the report has all of it. A failure's note is not clipped, because its end says what to do.
		note = wording.Clip(note, max(pp.width()-len([]rune(head.String()))-3, 20))
	}
	return doc.Join(head, doc.Text(note).After(" ").In(doc.Muted))
}

func (pp *ProgressPrinter) print(line doc.Line) {
	pp.erase()
	_, _ = io.WriteString(pp.Out, strings.TrimSpace(doc.New(nil, doc.Paragraph(line)).Terminal(pp.width(), pp.Color))+"\n")
}

func (pp *ProgressPrinter) erase() {
	if pp.Live {
		_, _ = io.WriteString(pp.Out, "\r\x1b[K")
	}
}

func (pp *ProgressPrinter) redraw() {
	if pp.clock != nil {
		pp.clock.Stop()
	}
	if !pp.Live || len(pp.working) == 0 {
		return
	}
	pp.erase()
	line := fmt.Sprintf("%s waiting for %s", time.Since(pp.since).Truncate(time.Second), strings.Join(pp.working, ", "))
	_, _ = io.WriteString(pp.Out, "… "+wording.Clip(line, max(pp.width()-4, 10)))
	pp.clock = time.AfterFunc(time.Second, func() {
		pp.mu.Lock()
		defer pp.mu.Unlock()
		pp.redraw()
	})
}
