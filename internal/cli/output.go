package cli

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gavel/gavel/internal/report"
	doc "github.com/gavel/gavel/internal/report/document"
	"github.com/gavel/gavel/internal/report/sarif"
)

// output is the --format flag and, for a command that prints decisions, --full.
type output struct {
	format  report.Format
	allowed []report.Format
	full    bool
}

// register adds the flag. With no formats named, it takes text, markdown and json.
func (o *output) register(cmd *cobra.Command, formats ...report.Format) {
	if len(formats) == 0 {
		formats = []report.Format{report.FormatText, report.FormatMarkdown, report.FormatJSON}
	}
	o.format = formats[0]
	o.allowed = formats
	cmd.Flags().VarP(o, "format", "f", "how to print: "+strings.Join(formats, ", "))
	if slices.Contains(formats, report.FormatSARIF) {
		cmd.Flags().BoolVar(&o.full, "full", false, "in a text report, also show what a code review or a committee folds away")
	}
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(formats, cobra.ShellCompDirectiveNoFileComp))
}

func (o *output) String() string { return o.format }
func (o *output) Type() string   { return "FORMAT" }

func (o *output) Set(name string) error {
	format, err := report.ParseFormat(name)
	if err != nil || !slices.Contains(o.allowed, format) {
		return fmt.Errorf("choose one of %s", strings.Join(o.allowed, ", "))
	}
	o.format = format
	return nil
}

func (o *output) json() bool { return o.format == report.FormatJSON }

// general reports whether the format can show any document. The other formats, such as SARIF, can show only decisions.
func (o *output) general() bool {
	return o.json() || o.format == report.FormatText || o.format == report.FormatMarkdown
}

func (o *output) options() report.Options {
	options := report.OptionsFor(os.Stdout, o.format)
	options.Full = o.full
	options.Root = sarif.Root()
	return options
}

// print writes the value as one line of JSON, or else the document.
func (o *output) print(value any, document doc.Document) error {
	if o.json() {
		return report.WriteJSON(os.Stdout, value)
	}
	return report.WriteDocument(os.Stdout, document, o.options())
}

// printLine writes the value as one line of JSON, or else the text.
func (o *output) printLine(value any, text string) error {
	if o.json() {
		return report.WriteJSON(os.Stdout, value)
	}
	_, err := fmt.Println(report.Plain(text))
	return err
}

// printEach writes each value as a line of JSON or, in other formats, the document. If there are no values, it writes ifNone to standard error.
func printEach[T any](out *output, values []T, document doc.Document, ifNone string) error {
	if len(values) == 0 {
		warn("%s", ifNone)
	} else if !out.json() {
		return report.WriteDocument(os.Stdout, document, out.options())
	}
	for _, value := range values {
		if err := report.WriteJSON(os.Stdout, value); err != nil {
			return err
		}
	}
	return nil
}

// gap prints a blank line between two reports, unless the format is JSON.
func (o *output) gap() (err error) {
	if !o.json() {
		_, err = fmt.Println()
	}
	return err
}
