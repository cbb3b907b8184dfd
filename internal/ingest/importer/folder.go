package importer

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/gavel/gavel/internal/ingest/solution"
)

// readPath reads what the user named: standard input, a file, a folder, or "latest".
func (c *collector) readPath(name string) {
	name, err := c.resolveLatest(name)
	if err != nil {
		c.fail(err)
		return
	}
	if name == Stdin || !c.isFolder(name) {
		c.readFile(name, false)
		return
	}
	before := c.recognized
	c.readFolder(name)
	if c.recognized == before && !c.unread {
		c.fail(placeOf(name).Errorf("the folder holds no file that gavel reads; check the path, or see the formats in `gavel decide --help`"))
	}
}

func (o Options) isFolder(name string) bool {
	info, err := fs.Stat(o.files(), name)
	return err == nil && info.IsDir()
}

// readFolder reads a folder's files in the order of their names, and then the folders in it.
func (c *collector) readFolder(folder string) {
	entries, err := fs.ReadDir(c.files(), folder)
	if err != nil {
		c.fail(placeOf(folder).failed(err))
		return
	}
	entries = slices.DeleteFunc(entries, isNeverInput)
	committee := slices.ContainsFunc(entries, called("roster.json"))
	if i := slices.IndexFunc(entries, called(solution.PackageName)); i >= 0 && !committee && !slices.ContainsFunc(entries, isArbitrationFile) {
		// The rest of the folder is the solution's code.
		entries = entries[i : i+1]
	}
	var folders []string
	for _, entry := range entries {
		name := path.Join(folder, entry.Name())
		switch {
		case committee && !called("roster.json")(entry) && !isStage(entry):
			// A committee run keeps its reports in the same folder as its inputs.
			if c.Strict && c.holdsVerdicts(name) {
				c.skip(name, "only roster.json and the stage folders of a committee run are read")
			}
		case strings.HasPrefix(entry.Name(), "."):
			c.skip(name, "it is hidden")
		case entry.IsDir():
			folders = append(folders, name)
		case HasInputExtension(name):
			c.readFile(name, true)
		case entry.Type()&fs.ModeSymlink != 0:
			c.skip(name, "it is a symbolic link")
		default:
			c.skip(name, "its name does not end in "+strings.Join(inputExtensions, ", "))
		}
	}
	for _, name := range folders {
		c.readFolder(name)
	}
}

// skip leaves out something in a folder. In strict mode that is an error, since it may hold a judge's rejection.
func (c *collector) skip(name, reason string) {
	if c.Strict {
		c.fail(placeOf(name).Errorf("not read, because %s; with --ci every file in a folder must count, so rename it, or move it out of the folder", reason))
	}
}

// holdsVerdicts reports whether a file or folder has a verdict, or a SARIF file that cannot be read.
func (c *collector) holdsVerdicts(name string) bool {
	for review, err := range (Options{FS: c.FS}).Reviews(name) {
		if err == nil && len(review.Messages) > 0 || err != nil && hasSARIFName(name) {
			return true
		}
	}
	return false
}

// isNeverInput reports whether an entry is documentation, or belongs to git, npm or a file manager.
func isNeverInput(entry fs.DirEntry) bool {
	name := strings.ToLower(entry.Name())
	known := []string{
		"readme.md", "readme", "aims.md", "node_modules", ".git", ".gitkeep", ".keep", ".gitignore", ".gitattributes",
		".ds_store", "thumbs.db", "desktop.ini",
	}
	return slices.Contains(known, name) || strings.HasPrefix(name, "._")
}

var inputExtensions = []string{".json", ".jsonl", ".ndjson", ".sarif", ".rdjson", ".rdjsonl", ".xml", ".md", ".markdown", ".txt", ".csv", ".tsv", ".eval"}

// HasInputExtension reports whether a file of this name is read from a folder.
func HasInputExtension(name string) bool {
	return slices.Contains(inputExtensions, strings.ToLower(path.Ext(name)))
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
