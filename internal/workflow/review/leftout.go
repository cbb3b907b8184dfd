package review

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// The reasons for which a file is not judged.
const (
	lockFile  = "lock file"
	generated = "generated"
	binary    = "binary"
	filtered  = "path filter"
	untracked = "untracked, so use git add"
	unread    = "no judge reads this kind of file"
)

// LeftOut holds the files that are not judged, by the reason.
type LeftOut map[string][]string

func (l LeftOut) add(reason, file string) { l[reason] = append(l[reason], file) }

func (l LeftOut) count() (n int) {
	for _, files := range l {
		n += len(files)
	}
	return n
}

// Notes returns a sentence for each reason.
func (l LeftOut) Notes() (notes []string) {
	const most = 20
	for _, reason := range slices.Sorted(maps.Keys(l)) {
		files := l[reason]
		note := fmt.Sprintf("Not judged (%s): %s", reason, strings.Join(files[:min(len(files), most)], ", "))
		if len(files) > most {
			note += fmt.Sprintf(" and %d more", len(files)-most)
		}
		notes = append(notes, note)
	}
	return notes
}
