package importer

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gavel/gavel/events"
)

// Latest is the path that stands for the newest manifest, unless a file has that name.
const Latest = "latest"

// Suggestions returns the suggestions in a manifest, with every member that they have.
func (o Options) Suggestions(name string) ([]events.Item, error) {
	only, err := o.object(name, "a suggestion manifest")
	if err != nil {
		return nil, err
	}
	if !only.Has("suggestions") || only.Has("verdict") {
		return nil, only.place.Errorf(`this is not a suggestion manifest, which has "review_id" and "suggestions"`)
	}
	return readSuggestions(only)
}

func readSuggestions(o object) ([]events.Item, error) {
	suggestions := o.Get("suggestions").Elements()
	if len(suggestions) > events.MaxItems {
		return nil, o.place.Errorf("suggestions has %d entries; the limit is %d, so split the manifest", len(suggestions), events.MaxItems)
	}
	items := make([]events.Item, len(suggestions))
	for i, suggestion := range suggestions {
		place := o.place.element("suggestions", i)
		if suggestion.Get("id").Text() == "" {
			return nil, place.Errorf(`the suggestion has no id; give it one such as "id": "S001"`)
		}
		if err := items[i].UnmarshalJSON(suggestion.JSON()); err != nil {
			return nil, place.Errorf("%w", err)
		}
	}
	return items, nil
}

func (c *collector) addManifest(o object) error {
	items, err := readSuggestions(o)
	if err != nil {
		return err
	}
	d, err := c.draft(policyTriage, o.place)
	if err != nil {
		return err
	}
	if !d.Described {
		d.Described = true
		d.Place = o.place
		d.Opened.Context = o.Set("suggestions", nil).JSON()
	}
	d.name(o.Get("review_id").Text(), o.place)
	d.Opened.Items = append(d.Opened.Items, items...)
	return nil
}

// resolveLatest returns any path other than Latest as it is. For Latest it returns the newest cfn-*.json in
// .cfn-cache/manifests under the project's root, or else the user's newest in the temporary folder.
func (o Options) resolveLatest(name string) (string, error) {
	if name != Latest || o.FS != nil {
		return name, nil
	}
	if _, err := os.Stat(name); !errors.Is(err, fs.ErrNotExist) {
		return name, nil
	}
	folder, err := filepath.Abs(".")
	if err != nil {
		return "", err
	}
	cache := filepath.Join(ProjectRoot(folder), ".cfn-cache", "manifests")
	if name := newestManifest(cache, func(fs.FileInfo) bool { return true }); name != "" {
		return name, nil
	}
	// Take only the user's own files. Anyone can write to the temporary folder, and a manifest tells agents what to do.
	if name := newestManifest(os.TempDir(), isUsersOwn); name != "" {
		return name, nil
	}
	return "", Place{File: Latest}.Errorf("there is no cfn-*.json in %s, and none of yours in %s; give the manifest's path", cache, os.TempDir())
}

// ProjectRoot returns the top folder of the repository. Outside a repository, it returns the nearest folder with a .cfn-cache.
func ProjectRoot(start string) string {
	for _, marker := range []string{".git", ".cfn-cache"} {
		for folder, below := start, ""; folder != below; folder, below = filepath.Dir(folder), folder {
			if _, err := os.Stat(filepath.Join(folder, marker)); err == nil {
				return folder
			}
		}
	}
	return start
}

func newestManifest(folder string, eligible func(fs.FileInfo) bool) string {
	// A folder that cannot be read counts as empty.
	entries, _ := os.ReadDir(folder)
	var newest fs.FileInfo
	for _, entry := range entries {
		if matches, _ := filepath.Match("cfn-*.json", entry.Name()); !matches || entry.IsDir() {
			continue
		}
		if info, err := entry.Info(); err == nil && eligible(info) && (newest == nil || !info.ModTime().Before(newest.ModTime())) {
			newest = info
		}
	}
	if newest == nil {
		return ""
	}
	return filepath.Join(folder, newest.Name())
}
