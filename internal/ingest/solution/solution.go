// Package solution lists the files of one competing solution for an arbiter's prompt.
// A solution's author is not trusted, so nothing outside its folder is read, and what is read is bounded.
package solution

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/gavel/gavel/events/wording"
	"github.com/gavel/gavel/internal/ingest/filekind"
	"github.com/gavel/gavel/internal/lib/lists"
	"github.com/gavel/gavel/internal/lib/textfile"
)

// PackageName is the file that makes its folder a solution.
const PackageName = "solution_package.json"

// Listing is what an arbiter is shown of one solution.
type Listing struct {
	// Text has each file under its name. Every line of a file begins with its number, so none can be mistaken for a heading.
	Text string
	// LeftOut lists the files that are missing from Text, or only partly in it.
	LeftOut filekind.LeftOut
}

type reading struct {
	root    *os.Root
	leftOut filekind.LeftOut
}

// Read lists a folder in at most limit bytes. Code gets room first, and then documents and data.
// In each of the two groups, small files are shown whole, and the large ones share the rest.
func Read(folder string, limit int) (Listing, error) {
	// usefulPiece is the least that is shown of a large file, if there is room. Less would tell the arbiter too little.
	const usefulPiece = 4000
	root, err := os.OpenRoot(folder)
	if err != nil {
		return Listing{}, err
	}
	defer func() { _ = root.Close() }()
	r := reading{root: root, leftOut: filekind.LeftOut{}}
	all := r.walk()
	code := lists.Filter(all, file.isCode)
	others := slices.DeleteFunc(all, file.isCode)
	var texts []string
	for _, files := range [][]file{code, others} {
		slices.SortStableFunc(files, func(a, b file) int { return cmp.Compare(a.size, b.size) })
		for i, f := range files {
			text := r.list(f.path, min(limit, max(limit/(len(files)-i), usefulPiece)))
			texts = append(texts, text)
			limit -= len(text)
		}
	}
	slices.Sort(texts)
	return Listing{Text: strings.Join(texts, ""), LeftOut: r.leftOut}, nil
}

func (f file) isCode() bool {
	others := []string{".md", ".rst", ".txt", ".json", ".jsonl", ".csv", ".tsv", ".xml", ".svg", ".log", ".out", ".lcov", ".snap", ".ipynb"}
	return !slices.Contains(others, strings.ToLower(path.Ext(f.path)))
}

// list returns a file's heading and as much of its text as fits in room, or "" if it is left out.
func (r *reading) list(name string, room int) string {
	const cutMark, shortestPiece = "(the rest of this file is not shown)\n", 100
	heading := "### " + quote(name) + "\n"
	room -= len(heading) + len(cutMark)
	if room < shortestPiece {
		r.leftOut.Add(noRoom, quote(name))
		return ""
	}
	text, err := r.start(name, room+1)
	if err != nil {
		r.leftOut.Add(unreadable, quote(name))
		return ""
	}
	if strings.ContainsRune(text, 0) {
		r.leftOut.Add(binary, quote(name))
		return ""
	}
	body := numbered(text)
	if len(text) <= room && len(body) <= room {
		return heading + body
	}
	r.leftOut.Add(cutShort, quote(name))
	return heading + wording.Head(body, min(len(body), room)-1) + "\n" + cutMark
}

// start returns the first bytes of a file's text.
func (r *reading) start(name string, size int) (string, error) {
	f, err := r.root.Open(name)
	if err != nil {
		return "", err
	}
	defer func() { _ = f.Close() }()
	data, err := io.ReadAll(io.LimitReader(textfile.NewReader(f), int64(size)))
	return string(data), err
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u2028", "\n", "\u2029", "\n")

func numbered(text string) string {
	var out strings.Builder
	n := 0
	for line := range strings.Lines(lineEnds.Replace(strings.ToValidUTF8(text, "\ufffd"))) {
		n++
		fmt.Fprintf(&out, "%d %s\n", n, strings.TrimSuffix(line, "\n"))
	}
	return out.String()
}

// quote keeps a file's name on one line.
func quote(name string) string {
	if utf8.ValidString(name) && !strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsPrint(r) }) {
		return name
	}
	return strconv.Quote(name)
}
