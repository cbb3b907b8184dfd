package importer

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
)

// readPath reads what the user named: standard input, a file, a folder, or "latest".
func (c *collector) readPath(name string) {
	if name == Stdin {
		c.readFile(name, false)
		return
	}
	info, err := fs.Stat(c.files(), name)
	switch {
	case name == Latest && c.FS == nil && errors.Is(err, fs.ErrNotExist):
		if name, err = LatestManifest("."); err != nil {
			c.fail(err)
			return
		}
		c.readFile(name, false)
	case err == nil && info.IsDir():
		before := c.met
		if c.readFolder(name); c.met == before && !c.unread {
			c.fail(placeOf(name).Errorf("the folder holds no file that gavel reads; check the path, or see the formats in `gavel decide --help`"))
		}
	default:
		c.readFile(name, false)
	}
}

// readFolder reads a folder's inputs by name, then those of the folders in it.
func (c *collector) readFolder(folder string) {
	entries, err := fs.ReadDir(c.files(), folder)
	if err != nil {
		c.fail(placeOf(folder).failed(err))
		return
	}
	entries = slices.DeleteFunc(entries, func(entry fs.DirEntry) bool { return !mayBeInput(entry) })
	// A committee run has its results beside its inputs, and a solution its code.
	if slices.ContainsFunc(entries, called("roster.json")) {
		entries = slices.DeleteFunc(entries, func(entry fs.DirEntry) bool { return !called("roster.json")(entry) && !isStage(entry) })
	} else if i := slices.IndexFunc(entries, called("solution_package.json")); i >= 0 && !slices.ContainsFunc(entries, isArbitrationFile) {
		entries = entries[i : i+1]
	}
	for _, entry := range entries {
		if !entry.IsDir() {
			c.readFile(path.Join(folder, entry.Name()), true)
		}
	}
	for _, entry := range entries {
		if entry.IsDir() {
			c.readFolder(path.Join(folder, entry.Name()))
		}
	}
}

func mayBeInput(entry fs.DirEntry) bool {
	name := strings.ToLower(entry.Name())
	if strings.HasPrefix(name, ".") || name == "node_modules" || name == "readme.md" || name == "aims.md" {
		return false
	}
	return entry.IsDir() || HasInputExtension(name)
}

// HasInputExtension reports whether a name ends as those of the files that are read from a folder do.
func HasInputExtension(name string) bool {
	return slices.Contains([]string{".json", ".jsonl", ".ndjson", ".sarif", ".md", ".markdown", ".txt", ".csv", ".tsv"}, strings.ToLower(path.Ext(name)))
}

func called(name string) func(fs.DirEntry) bool {
	return func(entry fs.DirEntry) bool { return strings.EqualFold(entry.Name(), name) }
}

func isStage(entry fs.DirEntry) bool {
	return entry.IsDir() && strings.HasPrefix(strings.ToLower(entry.Name()), "stage")
}

func isArbitrationFile(entry fs.DirEntry) bool {
	name := strings.ToLower(entry.Name())
	return path.Ext(name) == ".json" && (strings.Contains(name, "score") || strings.Contains(name, "validation"))
}
