// Package setup writes a repository's first configuration, finds it again, and records that the user allows it.
package setup

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gavel/gavel/internal/config"
)

// FileName is the name of a repository's configuration, at its root.
const FileName = "gavel.yaml"

// ErrNone says that neither the repository nor the user has a configuration.
var ErrNone = errors.New("this repository has no " + FileName + "; run `gavel init`, or name a file with --config")

// Find returns the repository's configuration if the user has allowed it, or the user's own if the repository has none.
// The caller must use the returned text and not read the file again, since it may have changed since the check.
// Outside a repository, root is empty.
func Find(root string) (path, text string, err error) {
	path = filepath.Join(root, FileName)
	if _, err := os.Lstat(path); root == "" || errors.Is(err, os.ErrNotExist) {
		return findUsers()
	}
	if text, err = config.ReadFile(path); err != nil {
		return "", "", err
	}
	record, err := recordOf(path, text)
	if err != nil {
		return "", "", err
	}
	if _, err := os.Stat(record); err != nil {
		return "", "", fmt.Errorf("%s is new or has changed, and it can name programs to run and servers to send your code to; read it, then run `gavel allow`", path)
	}
	return path, text, nil
}

func findUsers() (path, text string, err error) {
	dir, err := userDir()
	path = filepath.Join(dir, FileName)
	if _, missing := os.Stat(path); err != nil || missing != nil {
		return "", "", ErrNone
	}
	text, err = config.ReadFile(path)
	return path, text, err
}

// Allow records that the user allows this text at this path.
func Allow(path, text string) error {
	record, err := recordOf(path, text)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(record), 0o700); err != nil {
		return err
	}
	return os.WriteFile(record, []byte(path+"\n"), 0o600)
}

// recordOf returns the path of the marker file that records that the user allowed this text. Its name also
// hashes the folder, because the same text in another repository would run that repository's scripts.
func recordOf(path, text string) (string, error) {
	dir, err := userDir()
	if err != nil {
		return "", err
	}
	folder, err := filepath.EvalSymlinks(filepath.Dir(path))
	if err != nil {
		return "", err
	}
	return filepath.Join(dir, "allowed", fmt.Sprintf("%x", sha256.Sum256([]byte(folder+"\x00"+text)))), nil
}

func userDir() (string, error) {
	dir, err := os.UserConfigDir()
	if err != nil {
		return "", fmt.Errorf("there is no folder in which to record allowed files: %w; set $HOME, or name the file with --config", err)
	}
	return filepath.Join(dir, "gavel"), nil
}
