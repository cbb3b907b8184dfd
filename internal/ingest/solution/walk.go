package solution

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/gavel/gavel/internal/ingest/filekind"
)

// maxEntries is the most files and folders that are looked at in one solution.
const maxEntries = 10_000

// The reasons for which a file is not shown, or not whole.
const (
	hidden     = "hidden"
	link       = "link"
	special    = "not a regular file"
	dependency = "dependencies or build output"
	lockFile   = "lock file"
	generated  = "generated"
	secret     = "may hold a key"
	binary     = "binary"
	unreadable = "cannot be read"
	tooMany    = "too many files"
	noRoom     = "no room; raise review.part_bytes"
	cutShort   = "only its start is shown; raise review.part_bytes"
)

var dependencyFolders = []string{"node_modules", "vendor", "venv", "site-packages", "__pycache__", "target", "dist", "build", "htmlcov"}

var secretEndings = []string{".env", ".pem", ".key", ".tfvars", "id_rsa", "id_ecdsa", "id_ed25519", "credentials.json", "secrets.json", "secrets.yaml", "secrets.yml"}

// file is a file that may be shown.
type file struct {
	path string
	size int64
}

// walk lists the files a level at a time, so that one deep folder cannot use up maxEntries before the others are reached.
func (r *reading) walk() (files []file) {
	room := maxEntries
	for queue := []string{"."}; len(queue) > 0; queue = queue[1:] {
		folder := queue[0]
		// No folder takes more than half of what is left, so those after it get their turn.
		entries, err := readFolder(r.root, folder, room/2+1)
		if err != nil {
			r.leftOut.Add(unreadable, quote(folder+"/"))
			continue
		}
		if len(entries) > room/2 {
			r.leftOut.Add(tooMany, quote(folder+"/"))
			continue
		}
		room -= len(entries)
		for _, entry := range entries {
			name := path.Join(folder, entry.Name())
			info, err := entry.Info()
			switch reason := reasonToSkip(entry); {
			case strings.EqualFold(name, PackageName):
				// Skip the package file. The arbiter already gets it as the candidate's item.
			case reason != "" && entry.IsDir():
				r.leftOut.Add(reason, quote(name+"/"))
			case reason != "":
				r.leftOut.Add(reason, quote(name))
			case err != nil:
				r.leftOut.Add(unreadable, quote(name))
			case entry.IsDir():
				queue = append(queue, name)
			default:
				files = append(files, file{name, info.Size()})
			}
		}
	}
	return files
}

// readFolder returns up to most entries, in the order of their names.
func readFolder(root *os.Root, name string, most int) ([]fs.DirEntry, error) {
	folder, err := root.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = folder.Close() }()
	entries, err := folder.ReadDir(most)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, nil
}

// reasonToSkip says why an entry is left out because of its name or type. It returns "" if the entry is shown.
func reasonToSkip(entry fs.DirEntry) string {
	name := entry.Name()
	switch {
	case entry.Type()&fs.ModeSymlink != 0:
		return link
	case strings.HasPrefix(name, "."):
		return hidden
	case entry.IsDir() && slices.Contains(dependencyFolders, name):
		return dependency
	case entry.IsDir():
		return ""
	case !entry.Type().IsRegular():
		return special
	case filekind.IsLock(name):
		return lockFile
	case filekind.IsGenerated(name):
		return generated
	case slices.ContainsFunc(secretEndings, func(end string) bool { return strings.HasSuffix(strings.ToLower(name), end) }):
		return secret
	}
	return ""
}
