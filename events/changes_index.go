package events

import (
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
)

// ChangeIndex finds the changed file that a judge means, however the judge wrote its path.
// Replay depends on it: under released rules, the answer for a path must never change.
type ChangeIndex struct {
	*Changes
	root string
	// byPath has each file under its path and its old path. byEnd has it under each suffix of those that follows a
	// slash. The keys are in lower case, because Windows and macOS ignore case.
	byPath, byEnd map[string][]*ChangedFile
	folders       map[string]bool
	unchanged     map[string]bool
}

// Index prepares the changes for look-ups. They must not be altered afterwards.
func (c *Changes) Index() *ChangeIndex {
	x := &ChangeIndex{
		Changes: c, root: CleanPath(c.Root),
		byPath: map[string][]*ChangedFile{}, byEnd: map[string][]*ChangedFile{}, folders: map[string]bool{}, unchanged: map[string]bool{},
	}
	for i := range c.Files {
		x.add(c.Files[i].Path, &c.Files[i])
		x.add(c.Files[i].OldPath, &c.Files[i])
	}
	for _, name := range c.Unchanged {
		x.unchanged[strings.ToLower(CleanPath(name))] = true
	}
	return x
}

func (x *ChangeIndex) add(name string, file *ChangedFile) {
	name = strings.ToLower(CleanPath(name))
	if name == "" {
		return
	}
	x.byPath[name] = append(x.byPath[name], file)
	for i := range len(name) {
		if name[i] == '/' {
			x.folders[name[:i]] = true
			x.byEnd[name[i+1:]] = append(x.byEnd[name[i+1:]], file)
		}
	}
}

// Locate returns the changed files that a path may name. isPlace is false if the path names no single file:
// it is empty, a placeholder such as "N/A", a pattern, a web address, or a folder that has changes.
func (x *ChangeIndex) Locate(written string) (files []*ChangedFile, isPlace bool) {
	name, rooted := x.fromRoot(written)
	name = strings.ToLower(name)
	// A file's real name may look like anything, so try an exact match before interpreting the text.
	if files := x.byPath[name]; files != nil {
		return files, true
	}
	name = decoration.ReplaceAllString(name, "")
	switch {
	case x.byPath[name] != nil:
		return x.byPath[name], true
	case rooted || x.unchanged[name]:
	case isAbsolute(name) || strings.HasPrefix(name, "../"):
		files = x.endOf(name)
	default:
		files = x.byEnd[name]
		for _, other := range []string{diffPrefix.ReplaceAllString(name, ""), unescape(name), x.belowRoot(name)} {
			files = slices.Concat(files, x.byPath[other])
		}
	}
	return slices.Compact(files), len(files) > 0 || name != "" && !x.folders[name] && !noPlace.MatchString(name)
}

// belowRoot reads a path as written from a folder above the root, such as repo/main.go for the root /src/repo.
func (x *ChangeIndex) belowRoot(name string) string {
	root := strings.ToLower(x.root)
	for i := range min(len(name), len(root)) {
		if name[i] == '/' && strings.HasSuffix(root, "/"+name[:i]) {
			return name[i+1:]
		}
	}
	return ""
}

// endOf finds the longest changed path that an absolute path ends with.
func (x *ChangeIndex) endOf(name string) []*ChangedFile {
	for rest, more := name, true; more; {
		_, rest, more = strings.Cut(rest, "/")
		if files := x.byPath[rest]; files != nil {
			return files
		}
	}
	return nil
}

// Relative returns a path from the repository's root, or the path as it was written if that is not known.
func (x *ChangeIndex) Relative(written string) string {
	name, rooted := x.fromRoot(written)
	switch files, _ := x.Locate(written); {
	case slices.ContainsFunc(files, func(f *ChangedFile) bool { return f.Path == name }), rooted && len(files) == 0:
		return name
	case len(files) == 1:
		return files[0].Path
	default:
		return written
	}
}

// fromRoot cleans a path, and removes the root if the path starts with it.
func (x *ChangeIndex) fromRoot(written string) (name string, rooted bool) {
	name = CleanPath(written)
	n := len(x.root)
	if n > 1 && len(name) > n && name[n] == '/' && strings.EqualFold(name[:n], x.root) {
		return name[n+1:], true
	}
	return name, false
}

var (
	// decoration is what a model puts around a path: quotes, and the line after it.
	decoration = regexp.MustCompile("^[`\"']+(\\./)?|[`\"']*((:|#l| ?\\(| line )l?\\d[\\dl:,\\-– ]*\\)?)?[`\"']*$")
	// diffPrefix is what git puts before a path in a diff.
	diffPrefix = regexp.MustCompile(`^[abciow]/`)
	noPlace    = regexp.MustCompile(`^(/|-|n/?a|none|null|unknown|general|global|all|various|multiple|stdin|(all|various|multiple|several) files)$|^[<(].*[>)]$|^[a-z][a-z0-9+.-]+:/|[*,;]| and `)
	drive      = regexp.MustCompile(`^/?([A-Za-z]:/)`)
)

// CleanPath writes a path or a file: URI with forward slashes and no redundant parts. It returns "" for no path.
func CleanPath(written string) string {
	name := strings.ReplaceAll(strings.TrimSpace(written), `\`, "/")
	if scheme := "file:"; len(name) > len(scheme) && strings.EqualFold(name[:len(scheme)], scheme) {
		name = unescape(name[len(scheme):])
	}
	name = drive.ReplaceAllString(path.Clean(name), "$1")
	if name == "." {
		return ""
	}
	return name
}

func isAbsolute(name string) bool { return strings.HasPrefix(name, "/") || drive.MatchString(name) }

func unescape(name string) string {
	if plain, err := url.PathUnescape(name); err == nil {
		return plain
	}
	return name
}
