package ignorefile

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/gavel/gavel/aggregate/codereview"
	"github.com/gavel/gavel/internal/ingest/diff"
)

// Source says which ignore file applies.
type Source struct {
	// Repository is the zero value outside a git repository.
	Repository diff.Repository
	// File is the file that the user named, or "" for Name at the root.
	File string
	// Base is the revision that the change will be merged into, if it is known.
	Base string
	// CI says that the work tree is not to be trusted, because the change under review may have written the file.
	CI   bool
	Warn func(message string)
}

// Load returns the ignore rules. They are read from the Base revision in CI, and also elsewhere if Base is set and the user named no file.
func (s Source) Load(ctx context.Context) ([]codereview.Ignore, error) {
	path := cmp.Or(s.File, filepath.Join(s.Repository.Root, Name))
	data, err := readStart(path)
	if err != nil && (s.File != "" || !errors.Is(err, os.ErrNotExist)) {
		return nil, fmt.Errorf("read the ignore file: %w", err)
	}
	label := cmp.Or(s.File, Name)
	if name, inside := s.fromRoot(path); inside && (s.CI || s.Base != "" && s.File == "") {
		label = s.Base + ":" + name
		if data, err = s.trusted(ctx, name, data); err != nil {
			return nil, err
		}
	}
	rules, err := Parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", label, err)
	}
	return rules, nil
}

// readStart reads at most one byte past the limit, which is enough for Parse to refuse a file that is too large.
func readStart(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return io.ReadAll(io.LimitReader(file, maxBytes+1))
}

// fromRoot returns a file's path from the repository's root, or from the current folder if there is no repository.
func (s Source) fromRoot(path string) (name string, inside bool) {
	root, badRoot := filepath.Abs(s.Repository.Root)
	path, badPath := filepath.Abs(path)
	name, err := filepath.Rel(root, path)
	return filepath.ToSlash(name), cmp.Or(badRoot, badPath) != nil || err == nil && filepath.IsLocal(name)
}

// trusted returns the base's version of the file, and warns if the work tree's version differs.
func (s Source) trusted(ctx context.Context, name string, own []byte) ([]byte, error) {
	commit, err := s.baseCommit(ctx)
	if err != nil {
		if len(own) > 0 {
			s.Warn(fmt.Sprintf("%s is not applied: in CI it is read from the base branch, and %v", name, err))
		}
		return nil, nil
	}
	data, err := s.Repository.File(ctx, commit, name)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, fmt.Errorf("read %s from %s: %w", name, s.Base, err)
	}
	if len(own) > 0 && !bytes.Equal(bytes.Join(bytes.Fields(own), nil), bytes.Join(bytes.Fields(data), nil)) {
		s.Warn(fmt.Sprintf("%s is read from %s, so that a change cannot excuse itself; the edits here apply once they are merged", name, s.Base))
	}
	return data, nil
}

func (s Source) baseCommit(ctx context.Context) (string, error) {
	if s.Base == "" || s.Repository.Root == "" {
		return "", errors.New("that is not known; run in a git repository, and name it with --base")
	}
	return s.Repository.Commit(ctx, s.Base)
}
