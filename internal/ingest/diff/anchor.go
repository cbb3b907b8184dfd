package diff

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/gavel/gavel/events"
)

// Anchor returns the files as Changes, whose root is the first of the folders that holds them all. If none does,
// the diff was made somewhere else, and the root stays unknown.
func Anchor(files []events.ChangedFile, folders ...string) *events.Changes {
	changes := &events.Changes{Files: files}
	for _, folder := range folders {
		if holds(folder, files) {
			changes.Root = folder
			changes.Unchanged = namesakes(folder, files)
			break
		}
	}
	return changes
}

// PreferFolder supports tools that run in a folder below the root, and report paths relative to it. Such a path
// then means the changed file in that folder, even if the root has an unchanged file with the same path.
func PreferFolder(changes *events.Changes, folder string) {
	prefix, err := filepath.Rel(changes.Root, folder)
	if err != nil {
		return
	}
	changed := pathSet(changes.Files)
	changes.Unchanged = slices.DeleteFunc(changes.Unchanged, func(name string) bool { return changed[filepath.ToSlash(prefix)+"/"+name] })
}

// holds reports whether a folder has the files. A file that is Whole may be missing, since it may have been deleted.
func holds(folder string, files []events.ChangedFile) bool {
	found := false
	for _, file := range files {
		present := exists(folder, file.Path)
		if !present && !file.Whole {
			return false
		}
		found = found || present
	}
	return found
}

// namesakes finds the unchanged files whose path is the end of a changed file's path, such as main.go for cmd/main.go.
func namesakes(root string, files []events.ChangedFile) []string {
	seen := pathSet(files)
	var names []string
	for _, file := range files {
		for i, c := range file.Path {
			if c != '/' || seen[file.Path[i+1:]] {
				continue
			}
			end := file.Path[i+1:]
			seen[end] = true
			if exists(root, end) {
				names = append(names, end)
			}
		}
	}
	slices.Sort(names)
	return names
}

func exists(folder, name string) bool {
	_, err := os.Lstat(filepath.Join(folder, filepath.FromSlash(name)))
	return folder != "" && err == nil
}

func pathSet(files []events.ChangedFile) map[string]bool {
	paths := make(map[string]bool, len(files))
	for _, file := range files {
		paths[file.Path] = true
	}
	return paths
}
