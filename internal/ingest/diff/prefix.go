package diff

import (
	"regexp"
	"strings"
)

const (
	gitHeader = "diff --git "
	noFile    = "/dev/null"
)

// withGitPrefixes adds a/ and b/ to a diff that git wrote with diff.noprefix.
// The library always removes a path's first folder, which in such a diff is a real one.
func withGitPrefixes(text string) string {
	if !lacksPrefixes(text) {
		return text
	}
	var out strings.Builder
	inHeader := false
	for line := range strings.Lines(text) {
		inHeader = strings.HasPrefix(line, gitHeader) || inHeader && !strings.HasPrefix(line, "@@ ")
		name, same := repeatedName(line)
		switch {
		case same:
			line = gitHeader + prefixed("a/", name) + " " + prefixed("b/", name) + "\n"
		case !inHeader || strings.HasSuffix(line, " "+noFile+"\n"):
		case strings.HasPrefix(line, "--- "):
			line = "--- " + prefixed("a/", line[4:])
		case strings.HasPrefix(line, "+++ "):
			line = "+++ " + prefixed("b/", line[4:])
		}
		out.WriteString(line)
	}
	return out.String()
}

// lacksPrefixes reports whether a diff lacks a/ and b/. Then a header has the same name twice, or starts with a renamed file's exact old name.
func lacksPrefixes(text string) bool {
	header := ""
	for line := range strings.Lines(text) {
		if _, same := repeatedName(line); same {
			return true
		}
		if names, ok := strings.CutPrefix(line, gitHeader); ok {
			header = names
		}
		if name, ok := strings.CutPrefix(line, "rename from "); ok && strings.HasPrefix(header, strings.TrimSpace(name)+" ") {
			return true
		}
	}
	return false
}

func repeatedName(line string) (name string, same bool) {
	names, ok := strings.CutPrefix(strings.TrimSuffix(line, "\n"), gitHeader)
	name = names[:len(names)/2]
	return name, ok && names == name+" "+name
}

func prefixed(prefix, name string) string {
	if rest, quoted := strings.CutPrefix(name, `"`); quoted {
		return `"` + prefix + rest
	}
	return prefix + name
}

var plainHeader = regexp.MustCompile(`(?m)^--- "?([^\t\n"]+).*\n\+\+\+ "?([^\t\n"]+).*\n@@ `)

// treePrefixes returns the folders that a diff without git's headers compares, such as new/ and old/.
// The library leaves them in the names. A diff with git's headers has none.
func treePrefixes(text string) []string {
	if strings.HasPrefix(text, gitHeader) || strings.Contains(text, "\n"+gitHeader) {
		return nil
	}
	for _, names := range plainHeader.FindAllStringSubmatch(text, -1) {
		if names[1] == noFile || names[2] == noFile {
			continue
		}
		before, after := strings.SplitAfter(names[1], "/"), strings.SplitAfter(names[2], "/")
		shared := 0
		for shared < min(len(before), len(after)) && before[len(before)-1-shared] == after[len(after)-1-shared] {
			shared++
		}
		if shared == 0 || shared == len(after) {
			return nil
		}
		return []string{strings.Join(after[:len(after)-shared], ""), strings.Join(before[:len(before)-shared], "")}
	}
	return []string{"b/", "a/"}
}
