package review

import (
	"cmp"
	"io/fs"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"github.com/gavel/gavel/events"
)

// File is a changed file. Patch has its hunks with no header, and is empty if the server finds it binary or too large.
type File struct {
	Path, OldPath, Patch string
}

// diff is the diff as GitHub or GitLab shows it. Only its lines can have a comment.
type diff struct {
	index *events.ChangeIndex
	files map[string]*changedFile
	// byDigest has each file under the digests of its path and its old path.
	byDigest map[string]*changedFile
	checkout fs.FS
}

type changedFile struct {
	File
	// lines has the lines that the diff shows, by their new numbers. It is nil until the file is needed.
	lines map[int]line
	// digest changes when a push changes the file. It is empty if the patch is unknown.
	digest string
}

type line struct {
	text string
	// oldNumber is 0 for an added line.
	hunk, oldNumber int
	// differs is set if the checkout has different text at this line number, as can happen with a merge commit.
	differs bool
}

func newDiff(files []File, checkout fs.FS) *diff {
	d := &diff{files: map[string]*changedFile{}, byDigest: map[string]*changedFile{}, checkout: checkout}
	var changes events.Changes
	for _, file := range files {
		file.OldPath = cmp.Or(file.OldPath, file.Path)
		d.files[file.Path] = &changedFile{File: file}
		d.byDigest[digest(file.OldPath)] = d.files[file.Path]
		changes.Files = append(changes.Files, events.ChangedFile{Path: file.Path})
	}
	for path, file := range d.files {
		d.byDigest[digest(path)] = file
	}
	d.index = changes.Index()
	return d
}

// locate returns the changed file that a judge's path names, or nil.
func (d *diff) locate(path string) *changedFile {
	path = events.CleanPath(path)
	if file := d.files[path]; file != nil {
		return d.load(file)
	}
	// Stop if the path exists in the checkout. The index matches by suffix, and would mistake an unchanged main.go for a changed cmd/main.go.
	if d.checkout != nil {
		if _, err := fs.Stat(d.checkout, path); err == nil {
			return nil
		}
	}
	if found, _ := d.index.Locate(path); len(found) == 1 {
		return d.load(d.files[found[0].Path])
	}
	return nil
}

// load reads a file's patch, once. A patch that cannot be read shows no lines.
func (d *diff) load(file *changedFile) *changedFile {
	if file == nil || file.lines != nil {
		return file
	}
	file.lines = map[int]line{}
	parsed, _, err := gitdiff.Parse(strings.NewReader("--- a\n+++ b\n" + strings.TrimSuffix(file.Patch, "\n") + "\n"))
	if err != nil || len(parsed) != 1 {
		return file
	}
	seen := d.checkedOut(file.Path)
	var changed strings.Builder
	for hunk, fragment := range parsed[0].TextFragments {
		number := int(fragment.NewPosition)
		oldNumber := int(fragment.OldPosition)
		for _, l := range fragment.Lines {
			shown := line{text: strings.TrimRight(l.Line, "\r\n"), hunk: hunk}
			if l.Op == gitdiff.OpContext {
				shown.oldNumber = oldNumber
			} else {
				changed.WriteString(l.String())
			}
			if l.Old() {
				oldNumber++
			}
			if l.New() {
				shown.differs = seen != nil && (number < 1 || number > len(seen) || strings.TrimRight(seen[number-1], "\r") != shown.text)
				file.lines[number] = shown
				number++
			}
		}
	}
	file.digest = digest(changed.String())
	return file
}

// checkedOut returns a file's lines as the judges saw them, or nil if they cannot be read.
func (d *diff) checkedOut(path string) []string {
	if d.checkout == nil {
		return nil
	}
	data, err := fs.ReadFile(d.checkout, path)
	if err != nil {
		return nil
	}
	return strings.Split(string(data), "\n")
}

// shows reports whether one hunk has all the lines from first to last, as the judges saw them.
func (f *changedFile) shows(first, last int) bool {
	if f == nil || first < 1 {
		return false
	}
	for number := first; number <= last; number++ {
		l, ok := f.lines[number]
		if !ok || l.differs || l.hunk != f.lines[first].hunk {
			return false
		}
	}
	return true
}

// code returns a digest of a line that stays the same when the line moves or is indented, or "" if it is not shown.
func (f *changedFile) code(number int) string {
	if !f.shows(number, number) {
		return ""
	}
	return digest(strings.TrimSpace(f.lines[number].text))
}
