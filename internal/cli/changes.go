package cli

import (
	"errors"
	"iter"
	"os"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/ingest/changeset"
	"github.com/gavel/gavel/internal/ingest/ignorefile"
	"github.com/gavel/gavel/internal/ingest/importer"
)

var errChangeInBatch = errors.New("--diff, --base, --scope, --fail-on and --ignore are for one review; for a batch, use --params")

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

// load reads the change. paths are the command's other inputs, and ci says that --ci was given.
func (f *changeFlags) load(cmd *cobra.Command, paths []string, ci bool) (*changeset.Set, error) {
	o := f.options
	for _, name := range []string{"diff", "base"} {
		if flag := cmd.Flags().Lookup(name); flag.Changed && flag.Value.String() == "" {
			return nil, errors.New("--" + name + " is empty; check the variable that sets it, or leave the flag out")
		}
	}
	if o.Diff == importer.Stdin && slices.Contains(paths, importer.Stdin) {
		return nil, errors.New("only one of the diff and the verdicts can come from standard input; name a file for the other")
	}
	o.CI = ci || inCI()
	o.CIBase = ciBase()
	o.Stdin = os.Stdin
	o.Warn = func(message string) { warn("warning: %s", message) }
	return changeset.Load(cmd.Context(), o)
}

// ciBase returns the base of the pull or merge request that this job is for, or "".
func ciBase() string {
	if branch := os.Getenv("GITHUB_BASE_REF"); branch != "" {
		return "refs/remotes/origin/" + branch
	}
	return os.Getenv("CI_MERGE_REQUEST_DIFF_BASE_SHA")
}

// inCI goes by the variable that nearly every CI service sets.
func inCI() bool {
	value := os.Getenv("CI")
	set, err := strconv.ParseBool(value)
	return set || err != nil && value != ""
}

// withChange lays the flags over each review, and completes those under code_review.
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
