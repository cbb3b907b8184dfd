package reply

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gavel/gavel/events"
)

const (
	// pathPattern requires a file extension or a well-known name, so that "10:30" and "localhost:80" are not read as places.
	pathPattern  = `((?:[A-Za-z]:[\\/])?[\pL\d_.@+~$/\\-]*(?:\.[A-Za-z][A-Za-z\d]{0,9}|Dockerfile|Makefile))`
	placePattern = pathPattern + "[`*]*" + `(?::L?|#L|[,:]? \(?(?i:(?:at |on )?lines?) )(\d{1,9})(?::\d+)?(?: ?[-–] ?L?(\d{1,9}))?\b`
)

var (
	placeInText  = regexp.MustCompile(`(?:^|[\s(\[*_"'\x60])` + placePattern)
	leadingPlace = regexp.MustCompile(`^(?:[Ii]n |[Aa]t )?[\[(*\x60]*` + placePattern + `[\])*\x60]*(?:\([^()\s]*\))?(?:\s*[-–—:,]\s*|\s*$)`)
	// placedTitle matches a title that ends in its place. Codex writes them so, with the detail on the next line.
	placedTitle = regexp.MustCompile(`\s(?:[-–—]\s|\()\x60?` + placePattern + `[\x60)]*$`)
	// comparedPlace matches a place that is only mentioned, as in "unlike a.go:3". Using it as the finding's place could put that out of scope.
	comparedPlace = regexp.MustCompile(`\b(?i:like|unlike|as|than|from|cf\.?|similar to|compared? (?:to|with)|defined|declared)(?i: in| at)? [(\[*_"'\x60]*` + placePattern)
	hostName      = regexp.MustCompile(`\.(?:com|org|net|io|dev|local|internal)$`)
	lineRange     = regexp.MustCompile(`^\D{0,6}(\d{1,9})(?:\s*(?:[-–]|to|\.\.)\s*L?(\d{1,9}))?`)
	location      = regexp.MustCompile(`(?i)^(.+?)(?::\s*|#|,? \(?lines? )(L?\d.*)$`)

	suggestionBlock = regexp.MustCompile("(?ms)^([ \t]*)```+suggestion[ \t]*\n(.*?)\n[ \t]*```+[ \t]*$")
)

// cutPlace gives a finding the first place that a text names, such as "src/a.go:12-14".
// It returns the text without the place, unless the place is a part of a sentence.
func cutPlace(f *events.Finding, text string) string {
	if !strings.ContainsAny(text, "0123456789") {
		return text
	}
	for _, pattern := range []*regexp.Regexp{leadingPlace, placedTitle} {
		found := pattern.FindStringSubmatch(text)
		if found != nil && !hostName.MatchString(found[1]) {
			setPlace(f, found)
			return strings.TrimSpace(strings.Replace(text, found[0], "", 1))
		}
	}
	for _, found := range placeInText.FindAllStringSubmatch(comparedPlace.ReplaceAllString(text, ""), -1) {
		if events.LooksLikeFile(found[1]) {
			setPlace(f, found)
			break
		}
	}
	return text
}

// setPlace sets a finding's path and lines from a match of placePattern.
func setPlace(f *events.Finding, found []string) {
	f.Path = found[1]
	f.Line, f.EndLine = parseLines(found[2] + "-" + found[3])
}

// parseLines reads "12", "L12" or "12-14". The end is 0 unless it is after the start.
func parseLines(text string) (line, end int) {
	found := lineRange.FindStringSubmatch(text)
	if found == nil {
		return 0, 0
	}
	line, _ = strconv.Atoi(found[1])
	end, _ = strconv.Atoi(found[2])
	if end <= line {
		end = 0
	}
	return line, end
}

// splitLocation splits a field such as "src/train.py:20-22" into its path and lines. If it lists several files, it is
// returned unsplit: taking only the first could put the finding out of scope, although the others are in the change.
func splitLocation(text string) (path, lines string) {
	text = strings.Trim(text, " `")
	found := location.FindStringSubmatch(text)
	isOtherFile := func(place []string) bool { return place[1] != found[1] }
	if found != nil && !slices.ContainsFunc(placeInText.FindAllStringSubmatch(found[2], -1), isOtherFile) {
		return found[1], found[2]
	}
	return text, ""
}

// cutSuggestionBlock takes a "suggestion" code fence, as GitHub knows it, out of a text.
// If there are several, it takes none, since it cannot tell which is for the finding's lines.
func cutSuggestionBlock(text string) (replacement, rest string) {
	if !strings.Contains(text, "```suggestion") {
		return "", text
	}
	blocks := suggestionBlock.FindAllStringSubmatch(text, 2)
	if len(blocks) != 1 || strings.Contains(blocks[0][2], "```") {
		return "", text
	}
	whole, indent, code := blocks[0][0], blocks[0][1], blocks[0][2]
	return withoutIndent(code, indent), strings.TrimSpace(strings.Replace(text, whole, "", 1))
}
