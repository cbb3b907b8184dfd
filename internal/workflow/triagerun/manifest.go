package triagerun

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/gavel/gavel/aggregate/triage"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/ingest/importer"
	"github.com/gavel/gavel/internal/lib/atomicfile"
	"github.com/gavel/gavel/internal/lib/jsondoc"
)

// The members that gavel writes into a suggestion.
const (
	statusKey = "status"
	byKey     = "decided_by"
	reasonKey = "decision_reason"
	// commitKey is not "commit", which a scanner may have used for where it found the problem.
	commitKey = "implemented_in"
)

const statusPending = "pending"

// files are the user's files that a run keeps up to date.
type files struct {
	manifest, backlog string
	// series is the manifest's review id.
	series string
}

func filesOf(review *importer.Review, backlog string) (files, error) {
	f := files{manifest: review.Place.File, backlog: backlog, series: review.ID}
	if review.Implied.Policy != triage.Name || !review.Described {
		return f, fmt.Errorf(`%s is not a suggestion manifest, which has "review_id" and "suggestions"; give one, or "latest"`, f.manifest)
	}
	if info, err := os.Stat(f.manifest); err != nil || !info.Mode().IsRegular() {
		return f, fmt.Errorf("statuses cannot be written back to %s; save the manifest as a file", f.manifest)
	}
	items, err := f.items(false)
	if err == nil && len(items) != len(review.Opened.Items) {
		err = fmt.Errorf("there is a second manifest beside %s; give one at a time", f.manifest)
	}
	return f, err
}

// defaultDir returns the default folder for the log. It is in the user's cache if possible, so that the log is not committed.
func (f files) defaultDir() string {
	path, _ := filepath.Abs(f.manifest)
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return filepath.Join(filepath.Dir(path), ".gavel-"+digest(path))
	}
	return filepath.Join(cache, "gavel", "triage", digest(path))
}

// read returns the suggestions as the file has them now, with what gavel wrote into each.
func (f files) read() ([]outcome, error) {
	suggestions, err := importer.Options{}.Suggestions(f.manifest)
	if err != nil {
		return nil, err
	}
	all := make([]outcome, len(suggestions))
	for i, item := range suggestions {
		all[i] = outcome{events.ClosedItem{ID: item.ID, Status: statusPending}, item}
		fields, _ := jsondoc.Parse(item.Fields) // nil for an item that is only an id
		if status := events.Fold(fields.Get(statusKey).Text()); !isPending(status) {
			all[i].ClosedItem = events.ClosedItem{ID: item.ID, Status: status, By: fields.Get(byKey).Text(), Reasoning: fields.Get(reasonKey).Text()}
			all[i].Commit = fields.Get(commitKey).Text()
		}
	}
	return all, nil
}

func isPending(status string) bool { return triage.Suggestion{Status: status}.Pending() }

// items returns the suggestions for a review, without gavel's own notes, which would influence the judges.
func (f files) items(retryFailed bool) (items []events.Item, err error) {
	all, err := f.read()
	for _, o := range all {
		if fields, _ := jsondoc.Parse(o.item.Fields); fields.IsObject() {
			if retryFailed && o.Status == triage.StatusFailed {
				fields.SetText(statusKey, statusPending)
			}
			o.item.Fields = fields.Set(byKey, nil).Set(reasonKey, nil).Set(commitKey, nil).JSON()
		}
		items = append(items, o.item)
	}
	return items, err
}

// record writes outcomes to the items that are still pending and unchanged. It writes the backlog first, because
// a status in the manifest is taken to mean that both writes are done.
func (f files) record(outcomes []outcome) error {
	suggestions, err := importer.Options{}.Suggestions(f.manifest)
	if err != nil {
		return err
	}
	now := itemsByID(suggestions)
	byID := map[string]outcome{}
	var deferred []outcome
	for _, o := range outcomes {
		if s, _ := triage.ReadSuggestion(now[o.ID]); !s.Pending() || fingerprint(now[o.ID]) != fingerprint(o.item) {
			continue
		}
		byID[o.ID] = o
		if o.Status == triage.StatusDeferred {
			deferred = append(deferred, o)
		}
	}
	if err := f.addToBacklog(deferred); err != nil {
		return err
	}
	return f.edit(func(suggestion *jsondoc.Node) {
		if o, ok := byID[suggestion.Get("id").Text()]; ok {
			suggestion.SetText(statusKey, o.Status).SetText(byKey, o.By).SetText(reasonKey, o.Reasoning).Set(commitKey, nil)
			if o.Commit != "" {
				suggestion.SetText(commitKey, o.Commit)
			}
		}
	})
}

func (f files) reopenFailed() error {
	return f.edit(func(suggestion *jsondoc.Node) {
		if events.Fold(suggestion.Get(statusKey).Text()) == triage.StatusFailed {
			suggestion.SetText(statusKey, statusPending).Set(byKey, nil).Set(reasonKey, nil)
		}
	})
}

func (f files) edit(change func(suggestion *jsondoc.Node)) error {
	return atomicfile.Update(f.manifest, func(old []byte) ([]byte, error) {
		document, err := jsondoc.Load(old)
		if err != nil {
			return nil, fmt.Errorf("%s can no longer be read; fix it and run again, and nothing is lost: %w", f.manifest, err)
		}
		for _, suggestion := range document.Root.Get("suggestions").Elements() {
			change(suggestion)
		}
		return document.Bytes()
	})
}
