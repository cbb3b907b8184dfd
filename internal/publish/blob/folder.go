package blob

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gavel/gavel/internal/config"
	"github.com/gavel/gavel/internal/lib/atomicfile"
	"github.com/gavel/gavel/internal/publish"
)

// folder is a store on the local file system.
type folder string

func newFolder(options config.Blob) (*Destination, error) {
	if options != (config.Blob{URL: options.URL}) {
		return nil, errors.New("endpoint, region and keys are for an s3:// url; remove them")
	}
	path, err := publish.LocalPath(options.URL)
	if err != nil {
		return nil, fmt.Errorf("url %w", err)
	}
	return &Destination{store: folder(path)}, nil
}

func (f folder) path(key string) string { return filepath.Join(string(f), filepath.FromSlash(key)) }

// put returns only once the file is on disk, because the event is then acknowledged and will not come again.
func (f folder) put(_ context.Context, key, _ string, body []byte) error {
	path := f.path(key)
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		return err
	}
	return atomicfile.Write(path, body)
}

func (f folder) get(_ context.Context, key string) ([]byte, error) { return os.ReadFile(f.path(key)) }

func (f folder) remove(_ context.Context, key string) error {
	if err := os.Remove(f.path(key)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func (f folder) list(_ context.Context, prefix string) (keys []string, err error) {
	parent, start, _ := strings.Cut(prefix, "/")
	files, err := os.ReadDir(f.path(parent))
	for _, file := range files {
		if strings.HasPrefix(file.Name(), start) {
			keys = append(keys, parent+"/"+file.Name())
		}
	}
	return keys, err
}
