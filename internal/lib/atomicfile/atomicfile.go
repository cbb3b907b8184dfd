// Package atomicfile changes a user's file so that a reader, or a crash, finds
// the old content or the new and never a part of either.
package atomicfile

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// Write replaces or creates a file. It keeps the file's permissions and writes through a symbolic link.
func Write(path string, data []byte) error {
	path = resolve(path)
	temporary := filepath.Join(filepath.Dir(path), ".gavel-"+rand.Text()+".tmp")
	old, _ := os.Stat(path)
	err := create(temporary, data, old)
	if err == nil {
		err = os.Rename(temporary, path)
	}
	if err != nil {
		_ = os.Remove(temporary)
		return fmt.Errorf("write %s: %w", path, err)
	}
	// Not every system can sync a folder, and the rename has happened either way.
	if folder, err := os.Open(filepath.Dir(path)); err == nil {
		_ = folder.Sync()
		_ = folder.Close()
	}
	return nil
}

// create writes a new file with the permissions of old, if there is one.
func create(path string, data []byte, old fs.FileInfo) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	if old != nil {
		err = file.Chmod(old.Mode().Perm())
	}
	if err == nil {
		_, err = file.Write(data)
	}
	return errors.Join(err, file.Sync(), file.Close())
}

// Update calls change with the file's content, or with nil if there is no file, and writes the result if it
// differs. It holds a lock that works across processes, so no update is lost. change must not call Update.
func Update(path string, change func(old []byte) ([]byte, error)) error {
	path = resolve(path)
	lock, err := lockFor(path)
	if err != nil {
		return fmt.Errorf("lock %s: %w", path, err)
	}
	defer func() { _ = lock.Close() }()
	old, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	data, err := change(old)
	if err != nil || bytes.Equal(data, old) {
		return err
	}
	return Write(path, data)
}

// lockFor locks the file's folder. A lock on the file itself would be lost in the rename, and a lock file would
// be left behind. If the folder cannot be locked, it falls back to a lock file.
func lockFor(path string) (*flock.Flock, error) {
	lock := flock.New(filepath.Dir(path), flock.SetFlag(os.O_RDONLY))
	if lock.Lock() == nil {
		return lock, nil
	}
	lock = flock.New(path + ".lock")
	return lock, lock.Lock()
}

func resolve(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}
