package importer

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gavel/gavel/events"
)

// Latest is the path that stands for the newest manifest, unless a file has that name.
const Latest = "latest"

// Manifest is a list of suggestions to triage.
type Manifest struct {
	// Path is the file that was read, also for Latest.
	Path     string
	ReviewID string
	// Items are the suggestions, with every member that they have.
	Items []events.Item
	// Context is the manifest's other members, as an object.
	Context json.RawMessage
}

// Manifest reads a suggestion manifest, or the newest for Latest.
func (o Options) Manifest(name string) (*Manifest, error) {
	if _, err := fs.Stat(o.files(), name); name == Latest && errors.Is(err, fs.ErrNotExist) {
		if name, err = LatestManifest("."); err != nil {
			return nil, err
		}
	}
	only, err := o.object(name, "a suggestion manifest")
	if err != nil {
		return nil, err
	}
	if !only.Has("suggestions") || only.Has("verdict") {
		return nil, only.place.Errorf(`this is not a suggestion manifest, which has "review_id" and "suggestions"`)
	}
	return readManifest(only)
}

func readManifest(o object) (*Manifest, error) {
	m := &Manifest{Path: o.place.File, ReviewID: o.Get("review_id").Text()}
	suggestions := o.Get("suggestions").Elements()
	if len(suggestions) > events.MaxItems {
		return nil, o.place.Errorf("suggestions has %d entries; the limit is %d, so split the manifest", len(suggestions), events.MaxItems)
	}
	m.Items = make([]events.Item, len(suggestions))
	for i, suggestion := range suggestions {
		place := o.place.element("suggestions", i)
		if suggestion.Get("id").Text() == "" {
			return nil, place.Errorf(`the suggestion has no id; give it one such as "id": "S001"`)
		}
		if err := m.Items[i].UnmarshalJSON(suggestion.JSON()); err != nil {
			return nil, place.Errorf("%w", err)
		}
	}
	m.Context = o.Set("suggestions", nil).JSON()
	return m, nil
}

func (c *collector) addManifest(o object) error {
	m, err := readManifest(o)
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
		d.Opened.Context = m.Context
	}
	d.name(m.ReviewID, o.place)
	d.Opened.Items = append(d.Opened.Items, m.Items...)
	return nil
}

// LatestManifest returns the newest cfn-*.json in .cfn-cache/manifests under the root of
// the project that folder is in, or failing that the user's newest in the temporary folder.
func LatestManifest(folder string) (string, error) {
	folder, err := filepath.Abs(folder)
	if err != nil {
		return "", err
	}
	cache := filepath.Join(ProjectRoot(folder), ".cfn-cache", "manifests")
	if name := newestManifest(cache, func(fs.FileInfo) bool { return true }); name != "" {
		return name, nil
	}
	// Anyone can leave a file in the temporary folder, and a manifest tells agents what to do.
	if name := newestManifest(os.TempDir(), isUsersOwn); name != "" {
		return name, nil
	}
	return "", Place{File: Latest}.Errorf("there is no cfn-*.json in %s, and none of yours in %s; give the manifest's path", cache, os.TempDir())
}

// ProjectRoot is the top of the repository. Outside one, it is the nearest folder with a cache.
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
	// A folder that cannot be read has no manifest to offer.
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
