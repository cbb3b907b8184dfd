package diff

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/gavel/gavel/events"
)

// Fit makes the changes small enough for room bytes of JSON. First it leaves out code, and then it replaces hunks by whole
// files. Both steps start with the largest file, and neither takes a line out of scope. It returns how many files became whole.
func Fit(changes *events.Changes, room int) (widened int, err error) {
	over := size(changes) - room
	for _, file := range largestFirst(changes) {
		if over <= 0 {
			break
		}
		over -= size(file)
		DropCode(file)
		over += size(file)
	}
	for _, file := range largestFirst(changes) {
		if len(file.Hunks) == 0 || over <= 0 && len(file.Hunks) <= events.MaxHunks {
			continue
		}
		over -= size(file)
		file.Whole = true
		file.Hunks = nil
		over += size(file)
		widened++
	}
	if over > 0 || len(changes.Files) > events.MaxChangedFiles {
		return widened, fmt.Errorf("the diff has %d files, whose names are too much for one review; review it in parts, or with no diff", len(changes.Files))
	}
	return widened, nil
}

// DropCode leaves only the numbers of a file's changed lines.
func DropCode(file *events.ChangedFile) {
	for i := range file.Hunks {
		file.Hunks[i].Code = ""
	}
}

func largestFirst(changes *events.Changes) []*events.ChangedFile {
	files := make([]*events.ChangedFile, len(changes.Files))
	sizes := make(map[*events.ChangedFile]int, len(files))
	for i := range files {
		files[i] = &changes.Files[i]
		sizes[files[i]] = size(files[i])
	}
	slices.SortStableFunc(files, func(a, b *events.ChangedFile) int { return cmp.Compare(sizes[b], sizes[a]) })
	return files
}

func size[T events.Changes | events.ChangedFile](value *T) int {
	// These types hold only texts, numbers and lists, so they always have a JSON form.
	data, _ := json.Marshal(value)
	return len(data)
}
