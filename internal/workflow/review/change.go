// Package review has the configured agents judge a repository's branch or staged changes under code_review.
package review

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/ingest/diff"
	"github.com/gavel/gavel/internal/ingest/filekind"
	"github.com/gavel/gavel/internal/lib/lists"
	"github.com/gavel/gavel/internal/workflow/setup"
)

// scopeLines is how many unchanged lines around a change count as in scope. shownLines is how many a judge is shown.
const scopeLines, shownLines = 3, 20

// The reasons for which a file is not judged.
const (
	lockFile  = "lock file"
	generated = "generated"
	binary    = "binary"
	filtered  = "path filter"
	untracked = "untracked, so use git add"
	unread    = "no judge reads this kind of file"
)

// change is what git says about the work under review.
type change struct {
	diff.Comparison
	// scope holds the lines on which findings count. listings holds the files that judges are shown.
	scope    []events.ChangedFile
	listings []diff.Listing
	leftOut  filekind.LeftOut
}

func (o Options) readChange(ctx context.Context) (*change, error) {
	pathspecs, err := o.pathspecs()
	if err != nil {
		return nil, err
	}
	fork, err := o.fork(ctx)
	if err != nil {
		return nil, err
	}
	c := &change{Comparison: diff.Comparison{Repository: o.Repository, From: fork, Staged: o.Staged}, leftOut: filekind.LeftOut{}}
	text, err := c.Text(ctx, scopeLines)
	if err != nil {
		return nil, err
	}
	files, err := diff.Parse(text)
	if errors.Is(err, diff.ErrEmpty) {
		return nil, fmt.Errorf("there are no %s; use `git add` on new files, or name another branch with --base", o.subject())
	}
	if err != nil {
		return nil, err
	}
	wanted, err := c.Names(ctx, pathspecs...)
	if err != nil {
		return nil, err
	}
	if err := c.classify(ctx, files, wanted); err != nil {
		return nil, err
	}
	return c, c.noteUntracked(ctx)
}

// fork returns what the change is compared with. Before the first commit, that is the empty tree.
func (o Options) fork(ctx context.Context) (string, error) {
	if emptyTree, unborn := o.Repository.Unborn(ctx); unborn && o.Base == "HEAD" {
		return emptyTree, nil
	}
	return o.Repository.Fork(ctx, o.Base)
}

func (o Options) pathspecs() (specs []string, err error) {
	for _, path := range o.Paths {
		absolute, err := filepath.Abs(path)
		if _, missing := os.Lstat(path); err != nil || missing != nil {
			return nil, fmt.Errorf("there is no file or folder %.200q; to compare with a branch, use --base", path)
		}
		specs = append(specs, ":(literal)"+absolute)
	}
	for _, pattern := range o.Settings.Exclude {
		// An empty pattern would exclude everything.
		pattern = strings.Trim(pattern, "/")
		if pattern != "" {
			specs = append(specs, ":(exclude,glob)"+pattern, ":(exclude,glob)"+pattern+"/**")
		}
	}
	return specs, nil
}

// classify puts each changed file among those that judges are shown, or among those that are left out.
func (c *change) classify(ctx context.Context, files []events.ChangedFile, wanted map[string]bool) error {
	text, err := c.Text(ctx, shownLines)
	if err != nil {
		return err
	}
	listings, err := diff.Listings(text)
	if err != nil {
		return err
	}
	// Look for "generated" markers in the base only. Otherwise a change could hide a file by adding one.
	marked := c.Generated(ctx, c.From)
	inBase, err := c.AttributesAt(ctx, c.From, lists.Map(listings, func(l diff.Listing) string { return l.Path }))
	if err != nil {
		return err
	}
	if err := c.showAsText(ctx, listings, inBase); err != nil {
		return err
	}
	outOfScope := map[string]bool{}
	for _, l := range listings {
		switch {
		case !wanted[l.Path]:
			c.leftOut.Add(filtered, l.Path)
			outOfScope[l.Path] = true
		case filekind.IsLock(l.Path):
			c.leftOut.Add(lockFile, l.Path)
		case marked[l.Path] || inBase[l.Path].Generated || filekind.IsGenerated(l.Path):
			c.leftOut.Add(generated, l.Path)
			outOfScope[l.Path] = true
		case l.Binary:
			c.leftOut.Add(binary, l.Path)
		default:
			c.listings = append(c.listings, l)
		}
	}
	c.scope = slices.DeleteFunc(files, func(file events.ChangedFile) bool { return outOfScope[file.Path] })
	return nil
}

// noteUntracked names the files that git does not know. They may hold secrets, so no judge is sent them.
func (c *change) noteUntracked(ctx context.Context) error {
	if c.Staged {
		return nil
	}
	files, err := c.Untracked(ctx)
	for _, file := range files {
		if file.Path != setup.FileName {
			c.leftOut.Add(untracked, file.Path)
		}
	}
	return err
}

// guidelines returns the repository's instructions for coding agents. They come from the base, so that a change cannot write its own.
func (c *change) guidelines(ctx context.Context) (name, text string) {
	names := []string{"AGENTS.md", "CLAUDE.md", "GEMINI.md", ".github/copilot-instructions.md"}
	for _, name := range names {
		content, err := c.File(ctx, c.From, name)
		text := strings.TrimSpace(strings.ToValidUTF8(string(content), "\ufffd"))
		// Skip a file that only links to another of these files.
		if err == nil && text != "" && !slices.Contains(names, strings.TrimLeft(text, "@./")) {
			return name, text
		}
	}
	return "", ""
}
