package diff

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
)

// Listing is one changed file as a judge reads it.
type Listing struct {
	Path string
	// Heading names the file and says what happened to it.
	Heading string
	Binary  bool
	// Lines each end in a newline. Each is prefixed with its line number in the new version, since models count lines badly.
	Lines []string
}

// Listings returns the files of a diff that git wrote.
func Listings(text string) ([]Listing, error) {
	files, _, err := gitdiff.Parse(strings.NewReader(text))
	if err != nil {
		return nil, fmt.Errorf("read git's diff: %w", err)
	}
	var listings []Listing
	for _, file := range files {
		l := Listing{Path: clean(cmp.Or(file.NewName, file.OldName), nil), Binary: file.IsBinary}
		l.Heading = fmt.Sprintf("File %q (%s)\n", l.Path, statusOf(file))
		for i, fragment := range file.TextFragments {
			if i > 0 {
				l.Lines = append(l.Lines, "   ...\n")
			}
			l.Lines = append(l.Lines, numbered(fragment)...)
		}
		listings = append(listings, l)
	}
	return listings, nil
}

func statusOf(file *gitdiff.File) string {
	switch {
	case file.IsNew:
		return "new"
	case file.IsDelete:
		return "deleted"
	case file.IsRename:
		return fmt.Sprintf("renamed from %q", file.OldName)
	case file.NewMode != 0 && file.NewMode != file.OldMode:
		return fmt.Sprintf("mode changed from %o to %o", file.OldMode, file.NewMode)
	}
	return "changed"
}

func numbered(fragment *gitdiff.TextFragment) (lines []string) {
	number := fragment.NewPosition
	for _, line := range fragment.Lines {
		code := strings.ToValidUTF8(strings.TrimRight(line.Line, "\r\n"), "\ufffd")
		if line.Op == gitdiff.OpDelete {
			lines = append(lines, "       -"+code+"\n")
			continue
		}
		lines = append(lines, fmt.Sprintf("%6d %s%s\n", number, line.Op, code))
		number++
	}
	return lines
}
