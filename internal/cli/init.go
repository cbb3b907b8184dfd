package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gavel/gavel/internal/config"
	"github.com/gavel/gavel/internal/ingest/diff"
	"github.com/gavel/gavel/internal/lib/lists"
	"github.com/gavel/gavel/internal/workflow/setup"
)

func initCommand() *cobra.Command {
	o := setup.Options{Out: os.Stdout, Note: note}
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Find your judges, and write gavel.yaml",
		Long: `Look for Claude Code, Codex, Gemini CLI, a model's API key, Ollama and the project's linters, and
write gavel.yaml at the repository's root. No judge is run. The file is allowed for "gavel review",
"run" and "triage". If it exists, --github writes only the workflow.`,
		Example: "  gavel init\n  gavel init --github --dry-run",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			repository, err := findRepository(cmd.Context())
			if err != nil {
				return err
			}
			return o.Init(cmd.Context(), repository)
		},
	}
	cmd.Flags().BoolVar(&o.GitHub, "github", false, "also write "+setup.WorkflowName+", which reviews each pull request")
	cmd.Flags().BoolVar(&o.DryRun, "dry-run", false, "print the files, and write nothing")
	cmd.Flags().BoolVar(&o.Force, "force", false, "replace files that exist")
	return cmd
}

func (a *app) allowCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "allow",
		Short: "Let gavel use this repository's gavel.yaml",
		Long: `Let "gavel review", "run" and "triage" run the programs and call the servers that this repository's
gavel.yaml names. Read the file first.
The permission is for this content in this folder, so an edit needs a new one.`,
		Example: "  gavel allow",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return a.allow(cmd.Context()) },
	}
}

func (a *app) allow(ctx context.Context) error {
	repository, err := findRepository(ctx)
	if err != nil {
		return err
	}
	path := filepath.Join(repository.Root, setup.FileName)
	if _, err := os.Stat(path); err != nil {
		return fmt.Errorf("this repository has no %s; run `gavel init`", setup.FileName)
	}
	text, err := config.ReadFile(path)
	if err != nil {
		return err
	}
	c, err := config.Parse(path, text, a.engine, reviewSections...)
	if err != nil {
		return err
	}
	if err := setup.Allow(path, text); err != nil {
		return err
	}
	names := lists.Map(c.Agents, func(agent config.Agent) string { return agent.Name })
	note(fmt.Sprintf("Allowed %s, with its agents: %s", path, strings.Join(names, ", ")))
	return nil
}

func findRepository(ctx context.Context) (diff.Repository, error) {
	repository, err := diff.Find(ctx, ".")
	if err != nil {
		return repository, fmt.Errorf("%w; run this command in a git repository", err)
	}
	return repository, nil
}
