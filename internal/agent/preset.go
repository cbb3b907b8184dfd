package agent

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/config"
	"github.com/gavel/gavel/internal/config/preset"
)

// withPreset returns an agent's settings with the command, input and seat that its preset implies.
func withPreset(c config.Agent, p preset.Preset) config.Agent {
	if c.Preset == "" {
		return c
	}
	if len(c.Command) == 0 {
		c.Command = []string{p.Program}
	}
	c.Command = slices.Concat(c.Command, p.Flags)
	if !p.IsLinter() {
		c.Input = config.InputPrompt
	}
	// A linter must never take a seat that was meant for a model.
	if len(c.Judges) == 0 && (len(c.Roles) == 0 || p.IsLinter()) {
		c.Judges = []string{c.Name}
	}
	return c
}

// arguments returns the command line. For a preset linter, it ends with the changed files that the linter reads, and is nil if there are none.
func (a *agent) arguments(changes *events.Changes) []string {
	p := a.tool
	if !p.IsLinter() || changes == nil || !a.runsIn(changes.Root) {
		return slices.Concat(a.Command, p.Everything)
	}
	var files []string
	for _, file := range changes.Files {
		name := filepath.FromSlash(file.Path)
		if !p.Lints(name) || !filepath.IsLocal(name) {
			continue
		}
		if p.ByPackage {
			return slices.Concat(a.Command, p.Everything)
		}
		// The path is absolute, so that a file's name cannot be read as a flag.
		name = filepath.Join(changes.Root, name)
		if _, err := os.Lstat(name); !os.IsNotExist(err) {
			files = append(files, name)
		}
	}
	if len(files) == 0 {
		return nil
	}
	return slices.Concat(a.Command, files)
}

// runsIn reports whether root is the agent's own folder. root comes from an event, and a sender must not be able to choose what a linter reads.
func (a *agent) runsIn(root string) bool {
	dir, err := filepath.Abs(a.Dir)
	return err == nil && dir == root
}

// idleReply is the verdict of a preset linter that has no file to read.
func (a *agent) idleReply() string {
	return `{"verdict":"approve","tool":"` + a.Preset + `","reasoning":"The change has no file that this linter reads."}`
}

// Linter returns the preset of the linter that takes a seat, or the zero value for any other judge.
func (r Roster) Linter(pipeline, seat string) preset.Preset {
	if a := r.find(pipeline, events.RoleJudge, seat); a != nil && a.tool.IsLinter() {
		return a.tool
	}
	return preset.Preset{}
}
