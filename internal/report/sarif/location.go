package sarif

import (
	"cmp"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/gavel/gavel/events"
)

// wholeRepository is the place of a finding that has none, since GitHub refuses a result without a location.
const wholeRepository = "."

// Root returns the folder of the repository that this process works in, or "" if there is none.
func Root() string {
	dir, err := os.Getwd()
	for ; err == nil && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
	}
	// In a CI job with no checkout, these variables still name the folder in which the judges' jobs had theirs.
	return cmp.Or(os.Getenv("GITHUB_WORKSPACE"), os.Getenv("CI_PROJECT_DIR"))
}

// locations returns the finding's place, and then the other places that its sources name.
func locations(p events.Point, root string) []location {
	// GitHub keeps at most this many locations for a result.
	const most = 100
	all := []location{newLocation(p.Path, p.Line, root)}
	for _, s := range p.Sources {
		next := newLocation(s.Path, s.Line, root)
		i := slices.IndexFunc(all, func(l location) bool {
			return l.Physical.Artifact == next.Physical.Artifact && l.Physical.Region.StartLine == next.Physical.Region.StartLine
		})
		if next.Physical.Artifact.URI == wholeRepository || i < 0 && len(all) == most {
			continue
		}
		if i < 0 {
			i = len(all)
			all = append(all, next)
		}
		if lines := &all[i].Physical.Region; s.Line > 0 && s.EndLine > s.Line {
			lines.EndLine = cmp.Or(lines.EndLine, s.EndLine)
		}
	}
	return all
}

var (
	absolute = regexp.MustCompile(`^([A-Za-z]:)?/`)
	// GitHub refuses a URI whose scheme is not the checkout's.
	webAddress = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]+:/`)
)

// newLocation gives a finding on a whole file its first line, because GitHub requires one.
func newLocation(path string, line int, root string) location {
	path = events.CleanPath(path)
	if root != "" {
		path = strings.TrimPrefix(path, events.CleanPath(root)+"/")
	}
	uri := url.URL{Path: path}
	switch {
	case path == "" || webAddress.MatchString(path):
		uri.Path = wholeRepository
		line = 1
	case absolute.MatchString(path):
		uri = url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(path, "/")}
	}
	return location{Physical: physicalLocation{Artifact: artifactLocation{URI: uri.String()}, Region: region{StartLine: max(line, 1)}}}
}
