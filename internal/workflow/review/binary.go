package review

import (
	"bytes"
	"context"
	"io"
	"os"
	"path/filepath"
	"unicode/utf8"

	"github.com/gavel/gavel/internal/ingest/diff"
)

// showAsText lists the lines of the text files that git takes for binary. Otherwise a change could
// keep its code from the judges with one line in .gitattributes, or with one NUL in a comment.
func (c *change) showAsText(ctx context.Context, listings []diff.Listing, inBase map[string]diff.Attributes) error {
	var files []string
	position := map[string]int{}
	for i, l := range listings {
		if l.Binary && !inBase[l.Path].NoDiff && isText(filepath.Join(c.Root, filepath.FromSlash(l.Path))) {
			files = append(files, l.Path)
			position[l.Path] = i
		}
	}
	if len(files) == 0 {
		return nil
	}
	text, err := c.ForcedText(ctx, shownLines, files)
	if err != nil {
		return err
	}
	forced, err := diff.Listings(text)
	for _, l := range forced {
		if i, wanted := position[l.Path]; wanted {
			listings[i] = l
		}
	}
	return err
}

// isText reports whether a file is text. Like git it checks the first 8000 bytes, but it allows a few NULs if the rest is UTF-8.
func isText(name string) bool {
	const probed = 8000
	if info, err := os.Lstat(name); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(name)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	start, err := io.ReadAll(io.LimitReader(file, probed))
	nuls := bytes.Count(start, []byte{0})
	// The last character may have been cut.
	invalid := len(start) - len(bytes.ToValidUTF8(start, nil))
	isUTF8 := invalid == 0 || len(start) == probed && invalid < utf8.UTFMax
	return err == nil && (nuls == 0 || isUTF8 && 10*nuls < len(start))
}
