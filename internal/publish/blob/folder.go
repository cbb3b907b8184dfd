package blob

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gavel/gavel/internal/lib/atomicfile"
	"github.com/gavel/gavel/internal/publish"
)

// folder is a store on the local file system.
type folder string

func newFolder(options Options) (*Destination, error) {
	if options != (Options{URL: options.URL}) {
		return nil, errors.New("endpoint, region and keys are for an s3:// url; remove them")
	}
	path, err := publish.LocalPath(options.URL)
	if err != nil {
		return nil, fmt.Errorf("url %w", err)
	}
	return &Destination{store: folder(path)}, nil
}

func (f folder) path(key string) string { return filepath.Join(string(f), filepath.FromSlash(key)) }

// put has the file on disk when it returns, because the event is then acknowledged and will not come again.
func (f folder) put(_ context.Context, key, _ string, body []byte) error {
	path := f.path(key)
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		return err
	}
	return atomicfile.Write(path, body)
}

func (f folder) remove(_ context.Context, key string) error { return os.Remove(f.path(key)) }
