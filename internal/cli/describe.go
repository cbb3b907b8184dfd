package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/ingest/importer"
	"github.com/gavel/gavel/internal/lib/jsondoc"
)

// formatsHelp ends the help of the commands that read files.
const formatsHelp = `Each PATH is a file, a folder, "-" for standard input, or "latest" for the newest suggestion
manifest. Files are recognised by their content, and choose the policy that goes with them:

  any          review files (one object, an array, or one per line), bare verdicts, CloudEvents
  panel        verdicts with a parsedProposal; one Markdown file per judge
  triage       a suggestion manifest, and one vote file per judge
  synthesis    a committee run's folder; SARIF 2.1.0, checkstyle, rdjson, rdjsonl, and the
               JSON of ESLint, ruff, golangci-lint and bandit
  arbitration  solution packages, a validation report and scores
  vote         a table with the columns item,judge,vote; promptfoo's results; Inspect AI's logs

Several paths make one review, unless they are review files, event logs or tables.`

// description is the flags that describe a review. They outrank what its files say.
type description struct {
	opened                          events.Opened
	params, context, aims, previous string
}

func (d *description) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	o := &d.opened
	flags.StringVar(&o.Policy, "policy", "", policyUsage)
	flags.StringVar(&o.Title, "title", "", "`TEXT` to head reports with")
	flags.Var((*names)(&o.Judges), "judges", "the seats, by name, with commas")
	flags.IntVar(&o.Size, "size", 0, "`N` seats for the first distinct judges, in place of --judges")
	flags.IntVar(&o.Quorum, "quorum", 0, "fewest `VOTES` that can decide (default: more than half the seats)")
	flags.Var((*names)(&o.Require), "require", `judges without whose vote there is no decision, or "all"`)
	flags.StringVar((*string)(&o.Close), "close", "", "`WHEN` to stop taking verdicts: all, certain or quorum")
	flags.StringVar(&d.params, "params", "", "the policy's own settings, as a `JSON` object or a file")
	flags.StringVar(&o.Rule, "rule", "", "a `CEL` expression that must hold for the gate to pass, beside the pipeline's")
	flags.StringVar(&d.context, "context", "", "what is under review, as a `JSON` object or a file")
	flags.StringVar(&d.aims, "aims", "", "`FILE` that states the project's aims")
	flags.StringVar(&d.previous, "previous", "", "`FILE` with the decision, as JSON, on the version that this one revises")
	cmd.MarkFlagsMutuallyExclusive("judges", "size")
}

// read returns what the flags say, with the files that they name read in.
func (d *description) read(cmd *cobra.Command, files importer.Options) (o events.Opened, err error) {
	o = d.opened
	o.Policy = events.Fold(o.Policy)
	o.Close = events.CloseMode(events.Fold(string(o.Close)))
	if flags := cmd.Flags(); flags.Changed("size") && o.Size < 1 || flags.Changed("quorum") && o.Quorum < 1 {
		return o, errors.New("--size and --quorum must be 1 or more")
	}
	if cmd.Flags().Changed("judges") && len(o.Judges) == 0 {
		return o, errors.New("--judges names nobody; list the judges, or leave the flag out")
	}
	o.Rule = strings.TrimSpace(o.Rule)
	if cmd.Flags().Changed("rule") && o.Rule == "" {
		return o, errors.New("--rule is empty; give an expression, or leave the flag out")
	}
	if err := aggregate.CheckRule(o.Rule); err != nil {
		return o, err
	}
	var failures [4]error
	o.Params, failures[0] = objectFlag("--params", d.params, files)
	o.Context, failures[1] = objectFlag("--context", d.context, files)
	if d.aims != "" {
		var aims string
		aims, failures[2] = files.Text(d.aims)
		o.Context = importer.Overlay(o.Context, jsondoc.Object().SetText("aims", aims).JSON())
	}
	if d.previous != "" {
		o.Previous, failures[3] = files.Previous(d.previous)
	}
	return o, cmp.Or(failures[:]...)
}

// objectFlag reads a JSON object that is given in place, or as a file's name.
func objectFlag(flag, value string, files importer.Options) (json.RawMessage, error) {
	value = strings.TrimSpace(value)
	switch {
	case value == "":
		return nil, nil
	case value[0] != '{':
		object, err := files.Object(strings.TrimPrefix(value, "@"))
		if err != nil {
			return nil, fmt.Errorf("%s takes a JSON object, or a file with one: %w", flag, err)
		}
		return object, nil
	}
	node, err := jsondoc.Parse([]byte(value))
	if err != nil {
		_, problem := jsondoc.Explain([]byte(value), err)
		return nil, fmt.Errorf("%s: %s", flag, problem)
	}
	return node.JSON(), nil
}

// inputFiles reads from the disk and standard input, and warns on standard error.
func inputFiles(judge string) importer.Options {
	return importer.Options{Stdin: os.Stdin, Judge: judge, Warn: warning}
}

// openInput opens a file, or standard input for "-", until the command ends. It also returns a name for it in errors.
func openInput(path string) (file *os.File, name string, err error) {
	if path == importer.Stdin {
		return os.Stdin, "standard input", nil
	}
	file, err = os.Open(path)
	cobra.OnFinalize(func() { _ = file.Close() })
	return file, path, err
}
