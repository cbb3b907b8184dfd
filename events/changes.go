package events

import "slices"

// Changes are the lines that a diff changes. They are part of the opened event, so that a replay needs no repository.
type Changes struct {
	// Root is the repository's absolute path where the judges ran, if it is known.
	Root  string        `json:"root,omitempty"`
	Files []ChangedFile `json:"files"`
	// Unchanged lists the unchanged files whose path is a suffix of a changed file's path. If cmd/main.go changed and main.go is
	// not listed here, a finding in main.go is taken to mean cmd/main.go, because a tool that ran in cmd would write it that way.
	Unchanged []string `json:"unchanged,omitempty"`
}

// ChangedFile is one file in a diff.
type ChangedFile struct {
	// Path is relative to the repository's root, with forward slashes.
	Path string `json:"path"`
	// OldPath is set for a file that was renamed.
	OldPath string `json:"old_path,omitempty"`
	// Whole says that every line counts as changed: the file is deleted or binary, or its hunks were too many to list.
	Whole bool `json:"whole,omitzero"`
	// Hunks is empty for a file that was only renamed, or had only its mode changed. If it is nil, the file is read as Whole.
	Hunks []Hunk `json:"hunks,omitzero"`
}

// Hunk is a run of lines that a diff shows, numbered as in the new file.
type Hunk struct {
	Start int     `json:"start"`
	End   int     `json:"end"`
	Added []Lines `json:"added,omitempty"`
	// Code is the text of the lines from Start to End. It is optional, and is shown to a verifier.
	Code string `json:"code,omitempty"`
}

// Lines returns the hunk's range.
func (h Hunk) Lines() Lines { return Lines{h.Start, h.End} }

// Adds reports whether the hunk adds this line.
func (h Hunk) Adds(line int) bool {
	return slices.ContainsFunc(h.Added, func(added Lines) bool { return added.Has(line) })
}

// Lines is a range of lines. It counts from 1 and includes End.
type Lines struct {
	Start int `json:"start"`
	End   int `json:"end"`
}

// Has reports whether the range includes a line.
func (l Lines) Has(line int) bool { return l.Start <= line && line <= l.End }

// Overlaps reports whether two ranges share a line.
func (l Lines) Overlaps(other Lines) bool { return l.Start <= other.End && other.Start <= l.End }

// readChanges refuses an empty list of files, which would put every finding with a place out of scope.
func readChanges(r *reader) *Changes {
	changes := &Changes{}
	r.object(func(name string) {
		switch name {
		case "root":
			changes.Root = r.text()
		case "files":
			changes.Files = list(r, "changes.files", MaxChangedFiles, readChangedFile)
		case "unchanged":
			changes.Unchanged = list(r, "changes.unchanged", MaxChangedFiles, (*reader).text)
		}
	})
	if len(changes.Files) == 0 {
		r.fail(Invalid.Errorf("changes has no files; list the changed files, or leave changes out to put every finding in scope"))
	}
	return changes
}

// readChangedFile takes every line as changed if the file has no member hunks. An empty list means that no line is.
func readChangedFile(r *reader) (file ChangedFile) {
	r.object(func(name string) {
		switch name {
		case "path":
			file.Path = r.text()
		case "old_path":
			file.OldPath = r.text()
		case "whole":
			file.Whole = r.flag()
		case "hunks":
			file.Hunks = append([]Hunk{}, list(r, "a file's hunks", MaxHunks, readHunk)...)
		}
	})
	file.Whole = file.Whole || file.Hunks == nil
	if CleanPath(file.Path) == "" {
		r.fail(Invalid.Errorf("a file in changes has no path; give its path from the repository's root"))
	}
	return file
}

func readHunk(r *reader) (hunk Hunk) {
	lines := readLines(r, func(name string) {
		switch name {
		case "added":
			hunk.Added = list(r, "a hunk's added lines", MaxHunks, func(r *reader) Lines { return readLines(r, func(string) {}) })
		case "code":
			hunk.Code = r.text()
		}
	})
	hunk.Start = lines.Start
	hunk.End = lines.End
	return hunk
}

// readLines reads an object's start and end, and leaves its other members to other.
func readLines(r *reader, other func(name string)) (lines Lines) {
	r.object(func(name string) {
		switch name {
		case "start":
			lines.Start = r.whole(0)
		case "end":
			lines.End = r.whole(0)
		default:
			other(name)
		}
	})
	if lines.Start < 1 || lines.End < lines.Start {
		r.fail(Invalid.Errorf("changes has a range from %d to %d; give start and end, counting lines from 1", lines.Start, lines.End))
	}
	return lines
}
