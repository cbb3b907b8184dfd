package embedded

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"github.com/gofrs/flock"
)

// DefaultDir is gavel's folder in the place where this system keeps a user's data.
func DefaultDir() (string, error) {
	base := os.Getenv("XDG_DATA_HOME")
	var err error
	switch {
	case filepath.IsAbs(base):
	case runtime.GOOS == "windows":
		base, err = os.UserCacheDir() // %LocalAppData%, which does not roam
	case runtime.GOOS == "darwin":
		base, err = os.UserConfigDir()
	default:
		base, err = os.UserHomeDir()
		base = filepath.Join(base, ".local", "share")
	}
	if err != nil {
		return "", fmt.Errorf("cannot find your data folder: %w; name one with --data", err)
	}
	return filepath.Join(base, "gavel"), nil
}

// lockDir locks the data folder. nats-server takes no lock itself, so two servers could otherwise write the same files.
func lockDir(dir string) (*flock.Flock, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("cannot make the data folder: %w", err)
	}
	lock := flock.New(filepath.Join(dir, "lock"))
	locked, err := lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf("cannot lock the data folder: %w", err)
	}
	if !locked {
		return nil, fmt.Errorf("another gavel is using the data folder %s; stop it, or choose another folder", dir)
	}
	return lock, nil
}
