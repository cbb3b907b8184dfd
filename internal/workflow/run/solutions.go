package run

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/agent/prompt"
	"github.com/gavel/gavel/internal/ingest/importer"
	"github.com/gavel/gavel/internal/ingest/solution"
	"github.com/gavel/gavel/internal/lib/lists"
)

// Solutions say how an arbiter is shown the candidates' code. The code goes straight to it, and is not in the log.
type Solutions struct {
	// Folders are those that the user named, by candidate. They replace the folders of the packages.
	Folders map[string]string
	// Bytes is the most code in the prompt. Each candidate gets an equal share, so that none can crowd out another.
	Bytes int
	// Note is told what the arbiter is not shown.
	Note func(string)
}

// list returns the files of the candidates that are to be scored.
func (s Solutions) list(review *importer.Review, status *aggregate.Status) (all []prompt.Solution, err error) {
	ids := lists.Map(status.Items, func(item events.Item) string { return item.ID })
	for _, id := range lists.SortedKeys(s.Folders) {
		if !slices.Contains(ids, id) {
			return nil, fmt.Errorf("--solution names %.200q, which is not a candidate; they are: %s", id, strings.Join(ids, ", "))
		}
	}
	for _, id := range status.Pending {
		listed := prompt.Solution{ID: id}
		if folder := cmp.Or(s.Folders[id], review.Folders[id]); folder != "" {
			if listed, err = s.read(id, folder, s.Bytes/len(status.Pending)); err != nil {
				return nil, fmt.Errorf("the files of %s: %w", id, err)
			}
			all = append(all, listed)
		}
		if listed.Files == "" {
			s.Note(fmt.Sprintf("The arbiter is shown no file of %s; put its code beside its %s, or give --solution %[1]s=DIR.", id, solution.PackageName))
		}
	}
	return all, nil
}

func (s Solutions) read(id, folder string, limit int) (prompt.Solution, error) {
	folder, err := filepath.Abs(folder)
	if err != nil {
		return prompt.Solution{}, err
	}
	listing, err := solution.Read(folder, limit)
	if err != nil {
		return prompt.Solution{}, err
	}
	for _, note := range listing.LeftOut.Notes("Left out of " + id) {
		s.Note(note)
	}
	listed := prompt.Solution{ID: id, Folder: folder}
	if listing.Text != "" {
		listed.Files = strings.Join(append(listing.LeftOut.Notes("Left out"), listing.Text), "\n")
	}
	return listed, nil
}
