package consumer

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/consumer/internal/settings"
	"github.com/gavel/gavel/consumer/internal/store"
	"github.com/gavel/gavel/events"
)

// maxHistory is how many of a pipeline's latest versions a history has.
const maxHistory = 1000

// SettingsSource says where a pipeline's settings come from.
type SettingsSource string

// The sources. A pipeline whose settings were deleted has SourceNone.
const (
	SourceFile  SettingsSource = "file"
	SourceAdmin SettingsSource = "admin"
	SourceNone  SettingsSource = "none"
)

// PipelineVersion is one version of a pipeline's settings, and who set it.
type PipelineVersion struct {
	Name   string         `json:"name"`
	Source SettingsSource `json:"source"`
	// Version and By are set for an administrator's change. Version counts those changes, from 1.
	Version int    `json:"version,omitzero"`
	By      string `json:"by,omitempty"`
	// At is set for an administrator's change, and for every entry of a history.
	At time.Time `json:"at,omitzero"`
	// Sequence is the change's place in the log. It is set only in a history.
	Sequence uint64 `json:"sequence,omitzero"`
	// Settings is nil if the source is SourceNone.
	Settings *aggregate.Pipeline `json:"settings,omitzero"`
}

func versionIn(book aggregate.Rulebook, name string) PipelineVersion {
	edit := book.Edits[name]
	settings, exists := book.Pipelines[name]
	switch {
	case !exists:
		return PipelineVersion{Name: name, Source: SourceNone}
	case edit.InForce:
		return PipelineVersion{Name: name, Source: SourceAdmin, Version: edit.Version, By: edit.By, At: edit.At, Settings: &settings}
	default:
		return PipelineVersion{Name: name, Source: SourceFile, Settings: &settings}
	}
}

// Settings returns a pipeline's settings for its next review. If it has none, the error is a refusal with the code NoSettings.
func (r *Reader) Settings(ctx context.Context, name string) (PipelineVersion, error) {
	if err := events.CheckPipeline(name); err != nil {
		return PipelineVersion{}, err
	}
	books, err := r.store.Rulebooks(ctx, r.store.PartitionOf(name))
	if err != nil {
		return PipelineVersion{}, err
	}
	found := versionIn(books.Ledger.Rulebook(), name)
	if found.Source == SourceNone {
		return found, errNoSettings(name)
	}
	return found, nil
}

// AllSettings returns the settings of every pipeline that has any, by name.
func (r *Reader) AllSettings(ctx context.Context) (all []PipelineVersion, err error) {
	partitions, err := store.FetchAll(ctx, r.store.PartitionsOf(""), r.store.Rulebooks)
	if err != nil {
		return nil, err
	}
	for _, books := range partitions {
		book := books.Ledger.Rulebook()
		for name := range book.Pipelines {
			all = append(all, versionIn(book, name))
		}
	}
	slices.SortFunc(all, func(a, b PipelineVersion) int { return strings.Compare(a.Name, b.Name) })
	return all, nil
}

// SettingsHistory returns the latest 1,000 changes to a pipeline's settings, oldest first, including those made by a configuration file.
func (r *Reader) SettingsHistory(ctx context.Context, name string) (history []PipelineVersion, err error) {
	if err := events.CheckPipeline(name); err != nil {
		return nil, err
	}
	ledger := aggregate.New().Ledger()
	for entry, err := range r.store.Log.ToEnd(ctx, r.store.SettingsSubject(r.store.PartitionOf(name)), 1) {
		if err != nil {
			return nil, err
		}
		before := ledger.Rulebook()
		if _, err := ledger.Apply(aggregate.Read(aggregate.Entry(entry))); err != nil {
			return nil, err
		}
		change := versionIn(ledger.Rulebook(), name)
		if settings.SameJSON(change, versionIn(before, name)) {
			continue
		}
		if edit := ledger.Rulebook().Edits[name]; edit.Version != before.Edits[name].Version {
			change.Version = edit.Version
			change.By = edit.By
		}
		change.At = entry.Time.UTC()
		change.Sequence = entry.Sequence
		history = append(history[max(len(history)+1-maxHistory, 0):], change)
	}
	return history, nil
}
