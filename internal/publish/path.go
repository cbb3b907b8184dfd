package publish

import (
	"fmt"
	"net/url"
	"path/filepath"
	"strings"
)

// LocalPath returns the absolute path in a URL such as file:///var/lib/gavel or sqlite:decisions.db.
func LocalPath(address string) (string, error) {
	scheme, path, _ := strings.Cut(address, ":")
	if rest, ok := strings.CutPrefix(path, "//"); ok {
		// In file://var/lib, "var" is a host. Guessing would put the files where nobody looks.
		path = strings.TrimPrefix(rest, "localhost")
		if !strings.HasPrefix(path, "/") && !strings.HasPrefix(path, ".") {
			path = ""
		}
	}
	if path == "" {
		return "", fmt.Errorf("must be %[1]s:///absolute/path, with three slashes, or %[1]s:relative/path, with none", scheme)
	}
	if decoded, err := url.PathUnescape(path); err == nil {
		path = decoded
	}
	if filepath.VolumeName(path[1:]) != "" {
		path = path[1:] // file:///C:/archive
	}
	return filepath.Abs(filepath.FromSlash(path))
}
