package merge

import (
	"strconv"
	"strings"
)

// A place is where a finding points. Either part may be unknown.
type place struct {
	path string
	line int
	end  int // the last line of a range, or zero
}

// placeOf takes an item's own place, or else the first path:line in its title.
func placeOf(item Item) place {
	p := place{path: item.Path, line: item.Line, end: item.EndLine}
	if p.path == "" && p.line == 0 {
		p = placeIn(head(item.Title, maxTitle))
	}
	p.path = strings.TrimPrefix(strings.ReplaceAll(p.path, `\`, "/"), "./")
	return p
}

func placeIn(text string) place {
	for {
		before, after, found := strings.Cut(text, ":")
		if !found {
			return place{}
		}
		text = after
		digits := len(after) - len(strings.TrimLeft(after, "0123456789"))
		if digits == 0 {
			continue
		}
		path := before[strings.LastIndexAny(before, " \t\n([`'\"")+1:]
		dot := strings.LastIndexByte(path, '.')
		isFile := dot > 0 && dot+1 < len(path) && classes[path[dot+1]] == lower && !strings.HasPrefix(path, "//")
		if line, err := strconv.Atoi(after[:digits]); err == nil && isFile {
			return place{path: path, line: line}
		}
	}
}

// sameFile reports whether the paths are equal, or one is the other with more folders in front.
func (p place) sameFile(q place) bool {
	long, short := p.path, q.path
	if len(long) < len(short) {
		long, short = short, long
	}
	folder, ok := strings.CutSuffix(long, short)
	return ok && short != "" && (folder == "" || folder[len(folder)-1] == '/')
}

// surelySameFile is stricter than sameFile: config.go and prod/config.go may be two files. Only an absolute path can
// have more folders than the other.
func (p place) surelySameFile(q place) bool {
	long := p.path
	if len(q.path) > len(long) {
		long = q.path
	}
	absolute := strings.HasPrefix(long, "/") || strings.Contains(long, ":/")
	return p.path == q.path || absolute && p.sameFile(q)
}

// otherFile reports whether both files are known and are not the same.
func (p place) otherFile(q place) bool { return p.path != "" && q.path != "" && !p.sameFile(q) }

// distance is the number of lines between p and q, or -1 if either line is unknown.
func (p place) distance(q place) int {
	if p.line <= 0 || q.line <= 0 {
		return -1
	}
	return max(p.line-q.line, q.line-p.line)
}

// gap is like distance, but measures between the nearest lines of two ranges.
func (p place) gap(q place) int {
	if p.line <= 0 || q.line <= 0 {
		return -1
	}
	return max(0, p.line-max(q.line, q.end), q.line-max(p.line, p.end))
}

// differs reports whether p and q are known to be two places.
func (p place) differs(q place) bool { return p.otherFile(q) || p.distance(q) > 0 }
