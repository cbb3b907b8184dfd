package scan

import (
	"cmp"
	"math"
	"path"
	"regexp"
	"strings"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/jsondoc"
)

var (
	fileScheme  = regexp.MustCompile(`(?i)^file:(//(localhost\b)?)?`)
	otherScheme = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9+.-]+:`)
	drive       = regexp.MustCompile(`^/?[a-zA-Z]:/`)
)

// pathOfURI returns the path that a file URI or a relative reference names.
func pathOfURI(uri string) string { return fileScheme.ReplaceAllString(events.Unescape(uri), "") }

// cleanPath returns a path with forward slashes and no "." or ".." in it, relative to root if it lies under it.
func cleanPath(name, root string) string {
	if name == "" || otherScheme.MatchString(name) {
		return name
	}
	name = path.Clean(strings.ReplaceAll(name, `\`, "/"))
	onDrive := drive.MatchString(name)
	if onDrive {
		name = strings.TrimPrefix(name, "/")
	}
	if root == "" {
		return name
	}
	prefix := strings.TrimSuffix(cleanPath(root, ""), "/") + "/"
	head := name[:min(len(name), len(prefix))]
	// Windows ignores the case of paths, and its tools disagree on that of the drive.
	if head == prefix || onDrive && strings.EqualFold(head, prefix) {
		return name[len(prefix):]
	}
	return name
}

func isAbsolute(name string) bool {
	name = strings.ReplaceAll(name, `\`, "/")
	return strings.HasPrefix(name, "/") || drive.MatchString(name) || otherScheme.MatchString(name)
}

// position reads a line or a column. It returns 0 if there is none.
func position(n *jsondoc.Node) int {
	if number, ok := n.Number(); ok && number > 0 && number <= math.MaxInt32 {
		return int(number)
	}
	return 0
}

// region is a range of text. Lines and columns count from 1, the end column is
// exclusive, and a region with no columns covers whole lines.
type region struct{ line, column, endLine, endColumn int }

// lastLine returns the last line that has any of the region's text.
func (r region) lastLine() int {
	if r.endColumn == 1 && r.endLine > r.line {
		return r.endLine - 1
	}
	return cmp.Or(r.endLine, r.line)
}

// locate puts the finding in a region.
func (n *note) locate(r region) {
	n.Line = r.line
	n.EndLine = r.lastLine()
}

// replace records a tool's fix if it replaces exactly the finding's lines.
// A fix to part of a line cannot be expressed without the rest of that line.
func (n *note) replace(r region, text string) {
	if n.Line == 0 || r.line != n.Line || r.lastLine() != max(n.EndLine, n.Line) || r.column > 1 {
		return
	}
	takesLineEnd := r.endColumn == 1 && r.endLine > r.line
	switch {
	case r.endColumn == 0:
		n.Replacement = text
	case takesLineEnd && strings.HasSuffix(text, "\n"):
		n.Replacement = strings.TrimSuffix(strings.TrimSuffix(text, "\n"), "\r")
	}
}
