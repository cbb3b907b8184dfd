package filekind

import (
	"fmt"
	"strings"

	"github.com/gavel/gavel/internal/lib/lists"
)

// LeftOut holds the files that a judge is not shown, by the reason.
type LeftOut map[string][]string

// Add records a file.
func (l LeftOut) Add(reason, file string) { l[reason] = append(l[reason], file) }

// Count returns the number of files.
func (l LeftOut) Count() (n int) {
	for _, files := range l {
		n += len(files)
	}
	return n
}

// Notes returns a sentence for each reason, which begins with lead.
func (l LeftOut) Notes(lead string) (notes []string) {
	const most = 20
	for _, reason := range lists.SortedKeys(l) {
		files := l[reason]
		note := fmt.Sprintf("%s (%s): %s", lead, reason, strings.Join(files[:min(len(files), most)], ", "))
		if len(files) > most {
			note += fmt.Sprintf(" and %d more", len(files)-most)
		}
		notes = append(notes, note)
	}
	return notes
}
