package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/internal/config"
	"github.com/gavel/gavel/internal/ingest/diff"
	"github.com/gavel/gavel/internal/lib/lists"
	"github.com/gavel/gavel/internal/publish/destinations"
	"github.com/gavel/gavel/internal/workflow/setup"
)

// configFile is the --config flag.
type configFile struct{ path string }

func (f *configFile) register(cmd *cobra.Command) {
	cmd.Flags().StringVarP(&f.path, "config", "c", "", "configuration `FILE` ($GAVEL_CONFIG)")
	_ = cmd.MarkFlagFilename("config", "yaml", "yml", "json")
}

// load reads the file, if one is named. See config.Load for the sections.
func (a *app) load(f *configFile, sections ...string) (*config.Config, error) {
	f.path = cmp.Or(f.path, os.Getenv("GAVEL_CONFIG"))
	c, err := config.Load(f.path, a.engine, sections...)
	if err == nil && (len(sections) == 0 || slices.Contains(sections, "publishers")) {
		err = destinations.Check(c)
	}
	return c, err
}

func (f *configFile) named() bool { return cmp.Or(f.path, os.Getenv("GAVEL_CONFIG")) != "" }

// find reads the repository's configuration if the user has allowed it, or else the user's own. It sets the agents to run in root.
func (a *app) find(f *configFile, root string, sections []string) (*config.Config, error) {
	path, text, err := setup.Find(root)
	if err != nil {
		return nil, err
	}
	f.path = path
	c, err := config.Parse(path, text, a.engine, sections...)
	if err == nil {
		runAt(root, c.Agents)
	}
	return c, err
}

// loadOrFind loads the named configuration file, or else looks for one. It is not an error if there is none.
func (a *app) loadOrFind(ctx context.Context, f *configFile, sections ...string) (*config.Config, error) {
	if f.named() {
		return a.load(f, sections...)
	}
	// Outside a repository the root is empty, and only the user's own file is looked for.
	repository, _ := diff.Find(ctx, ".")
	c, err := a.find(f, repository.Root, sections)
	switch {
	case f.path != "":
		return c, err
	case !errors.Is(err, setup.ErrNone):
		warn("warning: going on with no configuration: %v", err)
	}
	return a.load(f, sections...)
}

func runAt(root string, agents []config.Agent) {
	for i, agent := range agents {
		if !filepath.IsAbs(agent.Dir) {
			agents[i].Dir = filepath.Join(root, agent.Dir)
		}
	}
}

// pipeline returns the named pipeline's settings. With no name, it takes the file's only pipeline. If the file
// lists pipelines but not this one, that is an error: falling back to the defaults could make the gate laxer.
func (f *configFile) pipeline(c *config.Config, name string) (string, aggregate.Pipeline, error) {
	rules := c.Rules()
	known := lists.SortedKeys(rules)
	if name == "" && len(known) == 1 {
		name = known[0]
	}
	if len(known) > 0 && !slices.Contains(known, name) {
		return "", aggregate.Pipeline{}, fmt.Errorf("choose one of the pipelines in %s with --pipeline: %s", f.path, strings.Join(known, ", "))
	}
	return name, rules[name], nil
}
