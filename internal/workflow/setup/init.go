package setup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/gavel/gavel/internal/ingest/diff"
)

// Options say what `gavel init` writes.
type Options struct {
	// GitHub adds the workflow, and Force replaces files that exist.
	GitHub, Force bool
	// DryRun prints the files to Out, and writes none.
	DryRun bool
	Out    io.Writer
	// Note is told what is found and done.
	Note func(string)
}

// Init looks for judges, writes the repository's first configuration, and allows it.
func (o Options) Init(ctx context.Context, repository diff.Repository) error {
	found, err := detect(ctx, repository)
	if err != nil {
		return err
	}
	for _, j := range found.judges {
		o.Note(fmt.Sprintf("Found %s: %s", j.name, j.source))
	}
	for _, text := range found.notes {
		o.Note(text)
	}
	path := filepath.Join(repository.Root, FileName)
	_, missing := os.Lstat(path)
	// Keep an existing file: it may be the team's, or have the user's edits.
	keep := missing == nil && !o.Force && !o.DryRun
	if keep && !o.GitHub {
		return fmt.Errorf("%s exists already; to use it, read it and run `gavel allow`, or add --force to replace it, or --dry-run to print the new one", FileName)
	}
	var files []file
	if !keep {
		files = append(files, file{FileName, found.config()})
	}
	if o.GitHub {
		files = append(files, file{WorkflowName, found.workflow()})
	}
	if o.DryRun {
		for _, f := range files {
			fmt.Fprintf(o.Out, "--- # %s\n%s", f.name, f.text)
		}
		return nil
	}
	if err := o.write(repository.Root, files); err != nil {
		return err
	}
	if keep {
		o.Note("Kept " + FileName + ". The workflow installs the judges above; check that the file names the same ones.")
		return nil
	}
	if err := Allow(path, found.config()); err != nil {
		return err
	}
	o.Note("Next, run `gavel review`. It gives your change to these judges.")
	return nil
}

// file is a file to write, with its name from the repository's root.
type file struct{ name, text string }

// write creates the files. Without Force, it writes none if any exists. It follows no link out of the repository.
func (o Options) write(root string, files []file) error {
	dir, err := os.OpenRoot(root)
	if err != nil {
		return err
	}
	defer func() { _ = dir.Close() }()
	for _, f := range files {
		if _, err := dir.Lstat(f.name); err == nil && !o.Force {
			return fmt.Errorf("%s exists already; add --force to replace it, or --dry-run to print the new one", f.name)
		}
	}
	for _, f := range files {
		// Remove the file first, so that a symbolic link is replaced and not followed.
		if err := dir.Remove(f.name); err != nil && !errors.Is(err, os.ErrNotExist) {
			return err
		}
		if err := dir.MkdirAll(filepath.Dir(f.name), 0o755); err != nil {
			return err
		}
		if err := dir.WriteFile(f.name, []byte(f.text), 0o644); err != nil {
			return err
		}
		o.Note("Wrote " + f.name)
	}
	return nil
}
