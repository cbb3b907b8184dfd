// Package changeset gives a review under the code_review policy what comes from the repository:
// the changed lines, the ignore file, and the settings that have flags of their own.
package changeset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/aggregate/codereview"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/ingest/diff"
	"github.com/gavel/gavel/internal/ingest/ignorefile"
	"github.com/gavel/gavel/internal/ingest/importer"
	"github.com/gavel/gavel/internal/lib/textfile"
)

// NoIgnoreFile is the value of Options.Ignore with which no ignore file is read.
const NoIgnoreFile = "none"

// Options are what the user asked for. The zero value asks for nothing but the repository's ignore file.
type Options struct {
	// Diff names a file with a unified diff. Base names a revision to compare the work tree with. At most one is set.
	Diff, Base string
	// FailOn and Scope outrank the review's params.
	FailOn, Scope string
	// Ignore names the ignore file, in place of the repository's.
	Ignore string
	// CI says that the ignore file must come from the base branch, which is CIBase unless Base is set.
	CI     bool
	CIBase string
	Stdin  io.Reader
	Warn   func(message string)
}

// Asked reports whether the user gave an option that only code_review has.
func (o Options) Asked() bool {
	return o.Diff+o.Base+o.FailOn+o.Scope != "" || o.Ignore != "" && o.Ignore != NoIgnoreFile
}

// check validates the flags early. If this were left until a review opens, the error would blame an input file.
func (o Options) check() error {
	var settings events.Settings
	if err := addParams(&settings, events.Settings{}, o.params()); err != nil {
		return err
	}
	_, err := codereview.New().Open(aggregate.Brief{Settings: settings})
	return err
}

func (o Options) params() codereview.Params {
	return codereview.Params{FailOn: events.Level(o.FailOn), Scope: codereview.Scope(o.Scope)}
}

// Set is one change to a repository.
type Set struct {
	Options
	// Text is the diff. Changes is the lines that it changes. Both are empty if there is no diff.
	Text    string
	Changes *events.Changes

	// These run git, so they are called only when a review needs them.
	repository func() (diff.Repository, error)
	ignores    func() ([]codereview.Ignore, error)
}

// Load reads the diff that the options name, if any.
func Load(ctx context.Context, o Options) (*Set, error) {
	if err := o.check(); err != nil {
		return nil, err
	}
	s := &Set{Options: o}
	s.repository = sync.OnceValues(func() (diff.Repository, error) { return diff.Find(ctx, ".") })
	s.ignores = sync.OnceValues(func() ([]codereview.Ignore, error) {
		if o.Ignore == NoIgnoreFile {
			return nil, nil
		}
		// Outside a repository, the file is looked for in the current folder.
		repository, _ := s.repository()
		return ignorefile.Source{Repository: repository, File: o.Ignore, Base: cmp.Or(o.Base, o.CIBase), CI: o.CI, Warn: o.Warn}.Load(ctx)
	})
	var err error
	switch {
	case o.Diff != "":
		err = s.explain("--diff "+o.Diff, "check the step that writes it", s.readFile())
	case o.Base != "":
		err = s.explain("--base "+o.Base, "check that it names the branch to merge into, and `git add` new files", s.readRepository(ctx))
	}
	return s, err
}

// explain adds the flag and the remedy to an error. An empty diff is no error under --scope all.
func (s *Set) explain(flag, remedy string, err error) error {
	switch {
	case err == nil, errors.Is(err, diff.ErrEmpty) && events.Fold(s.Scope) == string(codereview.ScopeAll):
		return nil
	case errors.Is(err, diff.ErrEmpty):
		return fmt.Errorf("%s: %w; %s, or add --scope all", flag, err, remedy)
	default:
		return fmt.Errorf("%s: %w", flag, err)
	}
}

func (s *Set) readFile() error {
	in := s.Stdin
	if s.Diff != importer.Stdin {
		file, err := os.Open(s.Diff)
		if err != nil {
			return fmt.Errorf("%w; check the path, and that the step which writes it has run", errors.Unwrap(err))
		}
		defer func() { _ = file.Close() }()
		in = file
	}
	limited := &io.LimitedReader{R: in, N: importer.MaxFileBytes + 1}
	var text strings.Builder
	if _, err := io.Copy(&text, textfile.NewReader(limited)); err != nil {
		return err
	}
	if limited.N == 0 {
		return errors.New("the diff is larger than 256 MiB, which is the limit; review it in parts")
	}
	return s.SetDiff(strings.ToValidUTF8(text.String(), "\ufffd"))
}

// SetDiff takes the changes from a diff's text. Its paths may start at the repository's root or at the current folder.
func (s *Set) SetDiff(text string) error {
	files, err := diff.Parse(text)
	if err != nil {
		return err
	}
	s.Text = text
	s.anchor(files)
	return nil
}

func (s *Set) anchor(files []events.ChangedFile) {
	// Ignore the error: Anchor then tries only the repository's root.
	here, _ := os.Getwd()
	s.Changes = diff.Anchor(files, s.repositoryRoot(), here)
	diff.PreferFolder(s.Changes, here)
}

func (s *Set) readRepository(ctx context.Context) error {
	repository, err := s.repository()
	if err != nil {
		return fmt.Errorf("%w; run gavel in the repository, or give the change with --diff", err)
	}
	text, err := repository.Diff(ctx, s.Base)
	if err != nil {
		return err
	}
	// Parse before adding untracked files, so that an empty diff is still an error. In CI those files are the judges' own output.
	files, err := diff.Parse(text)
	if err != nil {
		return err
	}
	untracked, err := repository.Untracked(ctx)
	if err != nil {
		return err
	}
	const mostUntracked = 1000
	if len(untracked) > mostUntracked {
		s.Warn(fmt.Sprintf("the %d untracked files are out of scope, as they are more than %d; `git add` those that belong to the change", len(untracked), mostUntracked))
		untracked = nil
	}
	s.Text = strings.ToValidUTF8(text, "\ufffd")
	s.anchor(append(files, untracked...))
	return nil
}

// Root returns the folder that findings' paths start from, or "" if it is not known.
func (s *Set) Root() string {
	if s.Changes != nil {
		return s.Changes.Root
	}
	return s.repositoryRoot()
}

func (s *Set) repositoryRoot() string {
	// Outside a repository the root is empty.
	repository, _ := s.repository()
	return repository.Root
}
