package cli

import (
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/audit"
)

// This file has the kinds of flag that the flag library lacks.

// names is a flag that takes a list with commas or line breaks, and may be repeated.
// A flag that was given with no name in it is empty, and not nil.
type names []string

func (n *names) Type() string   { return "NAMES" }
func (n *names) String() string { return strings.Join(*n, ",") }

func (n *names) Set(text string) error {
	*n = append(names{}, *n...)
	for _, name := range strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == '\n' }) {
		name = strings.TrimSpace(name)
		if name != "" {
			*n = append(*n, name)
		}
	}
	return nil
}

// duration is a flag that takes a length of time in the format that events use, which also allows days.
type duration events.Duration

func (d *duration) Type() string          { return "TIME" }
func (d *duration) Set(text string) error { return (*events.Duration)(d).UnmarshalText([]byte(text)) }

func (d *duration) String() string {
	if *d == 0 {
		return ""
	}
	return events.Duration(*d).String()
}

// registerTime adds a flag that takes a date, a time or an age.
func registerTime(cmd *cobra.Command, at *time.Time, name, usage string) {
	cmd.Flags().Func(name, usage, func(text string) (err error) {
		*at, err = audit.ParseTime(text, time.Now())
		return err
	})
}
