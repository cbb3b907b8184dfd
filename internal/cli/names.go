package cli

import "strings"

// names is a flag that takes a list with commas or line breaks, and may be repeated.
// Given with no name in it, it is empty and not nil.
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
