package review

import (
	"crypto/sha256"
	"encoding/hex"
	"net/url"
	"strconv"
	"strings"
)

// marker is a comment's hidden first line, by which a later run recognises its finding.
// Anyone can copy one, so it counts only in a comment by the job's own account.
type marker struct {
	key, title, commit string
	line               int
	fixed              bool
	// The remaining fields are digests. fileDigest covers the file's changes. code covers the text of the finding's line.
	path, fileDigest, code, rule string
	judges                       []string
}

const (
	markerStart = "<!-- gavel-finding:"
	markerEnd   = " -->\n"
)

// String escapes every value, so that no text can end the HTML comment.
func (m marker) String() string {
	values := url.Values{
		"title": {m.title}, "commit": {m.commit}, "line": {strconv.Itoa(m.line)}, "fixed": {strconv.FormatBool(m.fixed)},
		"path": {m.path}, "file": {m.fileDigest}, "code": {m.code}, "rule": {m.rule}, "judge": m.judges,
	}
	return Prefix(m.key) + strings.ReplaceAll(values.Encode(), "--", "%2D%2D") + markerEnd
}

// Prefix returns the start of every comment that a gate posts on a line.
func Prefix(key string) string { return markerStart + url.QueryEscape(key) + " " }

func parseMarker(body, key string) (marker, bool) {
	rest, isOwn := strings.CutPrefix(body, Prefix(key))
	query, _, ended := strings.Cut(rest, " -->")
	if !isOwn || !ended {
		return marker{}, false
	}
	values, err := url.ParseQuery(query)
	line, _ := strconv.Atoi(values.Get("line")) // the line only breaks ties
	return marker{
		key: key, title: values.Get("title"), commit: values.Get("commit"), line: line, fixed: values.Get("fixed") == "true",
		path: values.Get("path"), fileDigest: values.Get("file"), code: values.Get("code"), rule: values.Get("rule"), judges: values["judge"],
	}, err == nil
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:6])
}
