package agent

import (
	"cmp"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/agent/model"
	"github.com/gavel/gavel/internal/config"
	"github.com/gavel/gavel/internal/config/preset"
	"github.com/gavel/gavel/internal/ingest/importer"
)

const (
	defaultTimeout   = events.Duration(5 * time.Minute)
	implementTimeout = events.Duration(30 * time.Minute)
	defaultParallel  = 8
)

// Sample is a configuration with one agent for everything but implementing.
const Sample = `agents:
  - name: claude
    roles: [judge, owner, synthesizer]
    anthropic: {model: MODEL_NAME, api_key: "${ANTHROPIC_API_KEY}"}
    # or  openai: {model: MODEL_NAME, base_url: "http://localhost:11434/v1"}
    # or  command: [./judge.sh]   (the request as JSON in, the answer out)`

// Roster is the configured agents. The zero value has none.
type Roster struct{ agents []*agent }

// NewRoster prepares agents whose settings have been checked. It looks for their
// programs now, so that a typing mistake does not fail one task after another.
func NewRoster(configured []config.Agent) (Roster, error) {
	var r Roster
	for _, c := range configured {
		a, err := newAgent(c)
		if err != nil {
			return Roster{}, fmt.Errorf("agent %s: %w", c.Name, err)
		}
		r.agents = append(r.agents, a)
	}
	return r, nil
}

func newAgent(c config.Agent) (a *agent, err error) {
	tool := preset.Find(c.Preset)
	c = withPreset(c, tool)
	if c.Takes(events.RoleImplementer) {
		c.Timeout = cmp.Or(c.Timeout, implementTimeout)
		c.Parallel = cmp.Or(c.Parallel, 1)
	}
	c.Timeout = cmp.Or(c.Timeout, defaultTimeout)
	a = &agent{Agent: c, tool: tool, slots: make(chan struct{}, cmp.Or(c.Parallel, defaultParallel))}
	switch {
	case c.Anthropic != nil:
		a.model = model.Anthropic(*c.Anthropic, time.Duration(c.Timeout))
	case c.OpenAI != nil:
		a.model = model.OpenAI(*c.OpenAI, time.Duration(c.Timeout))
	case c.TestFirst != nil:
		located := *c.TestFirst
		located.WriteTest, err = locate(c.Dir, located.WriteTest)
		if err == nil {
			located.Change, err = locate(c.Dir, located.Change)
		}
		a.TestFirst = &located
	default:
		a.Command, err = locate(c.Dir, c.Command)
	}
	return a, err
}

// locate returns a command with the full path of its program, which may be relative to dir.
func locate(dir string, command []string) (located []string, err error) {
	program := command[0]
	if filepath.Base(program) != program && !filepath.IsAbs(program) {
		program, err = filepath.Abs(filepath.Join(dir, program))
	}
	if err == nil {
		program, err = exec.LookPath(program)
	}
	if err != nil {
		return nil, fmt.Errorf("%w; install the program, or fix the command, which is a list such as [python3, judge.py]", err)
	}
	return append([]string{program}, command[1:]...), nil
}

// Serves reports whether an agent takes a role in a pipeline. For a judge, seat names the seat.
func (r Roster) Serves(pipeline string, role events.Role, seat string) bool {
	return r.find(pipeline, role, seat) != nil
}

// Branch returns where the pipeline's test-first implementer commits for a review or a series of them, or "" if there is none.
func (r Roster) Branch(pipeline, series string) string {
	if a := r.find(pipeline, events.RoleImplementer, ""); a != nil && a.TestFirst != nil {
		return a.branch(series)
	}
	return ""
}

// Seats returns the judges' names for a review that names no seats: those that each agent lists, or else its own name.
func (r Roster) Seats(pipeline string) (seats []string) {
	for _, a := range r.agents {
		names := a.Judges
		if len(names) == 0 && events.CheckJudge(a.Name) == nil {
			names = []string{a.Name}
		}
		for _, seat := range names {
			if a.worksIn(pipeline) && a.Takes(events.RoleJudge) && !importer.Seated(seat, seats) {
				seats = append(seats, seat)
			}
		}
	}
	return seats
}

// find returns the first agent that lists the seat or has the seat's name. Failing that, it returns the first that takes the role and lists no seats.
func (r Roster) find(pipeline string, role events.Role, seat string) (found *agent) {
	for _, a := range r.agents {
		switch judging := role == events.RoleJudge; {
		case !a.worksIn(pipeline) || !a.Takes(role):
		case judging && len(a.Judges) > 0:
			if importer.Seated(seat, a.Judges) {
				return a
			}
		case judging && events.Fold(a.Name) == events.Fold(seat):
			return a
		case found == nil:
			found = a
		}
	}
	return found
}

func (a *agent) worksIn(pipeline string) bool {
	return len(a.Pipelines) == 0 || slices.Contains(a.Pipelines, pipeline)
}
