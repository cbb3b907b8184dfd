package cli

import (
	"errors"
	"iter"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/forge/ci"
	"github.com/gavel/gavel/internal/ingest/changeset"
	"github.com/gavel/gavel/internal/ingest/ignorefile"
	"github.com/gavel/gavel/internal/ingest/importer"
)

// changeFlags are the flags of the code_review policy.
type changeFlags struct{ options changeset.Options }

// register adds the flags. A command that talks to a service reads no ignore file unless it is told to.
func (f *changeFlags) register(cmd *cobra.Command, withService bool) {
	flags := cmd.Flags()
	o := &f.options
	flags.StringVar(&o.Diff, "diff", "", "code_review: the change under review, as a unified diff in `FILE`")
	flags.StringVar(&o.Base, "base", "", "code_review: the change under review is the work tree since it branched off `REF`")
	flags.StringVar(&o.Scope, "scope", "", "code_review: `WHERE` findings count: added, hunks (the default), files or all")
	flags.StringVar(&o.FailOn, "fail-on", "", "code_review: the least `SEVERITY` that fails the gate: critical, high (the default), medium, low or none")
	if withService {
		flags.StringVar(&o.Ignore, "ignore", changeset.NoIgnoreFile, "code_review: excuse the findings that `FILE` lists")
	} else {
		flags.StringVar(&o.Ignore, "ignore", "", "code_review: excuse the findings that `FILE` lists, or \"none\" (default: "+ignorefile.Name+")")
	}
	cmd.MarkFlagsMutuallyExclusive("diff", "base")
}

// load reads the change under review. paths are the command's other inputs. forJob is set if --ci was given.
func (f *changeFlags) load(cmd *cobra.Command, paths []string, forJob bool) (*changeset.Set, error) {
	o := f.options
	for _, name := range []string{"diff", "base"} {
		if flag := cmd.Flags().Lookup(name); flag.Changed && flag.Value.String() == "" {
			return nil, errors.New("--" + name + " is empty; check the variable that sets it, or leave the flag out")
		}
	}
	if o.Diff == importer.Stdin && slices.Contains(paths, importer.Stdin) {
		return nil, errors.New("only one of the diff and the verdicts can come from standard input; name a file for the other")
	}
	o.CI = forJob || ci.Running()
	o.CIBase = ci.Base()
	o.Stdin = os.Stdin
	o.Warn = warning
	return changeset.Load(cmd.Context(), o)
}

// withChange applies the flags' settings in over to each review. It also attaches the change to each review whose policy is code_review.
func withChange(reviews iter.Seq2[*importer.Review, error], over events.Opened, change *changeset.Set, pipeline *aggregate.Pipeline) iter.Seq2[*importer.Review, error] {
	return func(yield func(*importer.Review, error) bool) {
		for review, err := range reviews {
			if err == nil {
				review.Override(over)
				err = change.Apply(review, pipeline)
			}
			if !yield(review, err) {
				return
			}
		}
	}
}
