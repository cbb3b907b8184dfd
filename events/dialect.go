package events

import (
	"strconv"
	"strings"

	jsonv2 "github.com/go-json-experiment/json"
)

// dialect is what the decoder accepts under one version of the core's rules.
//
// A review is read under the rules that it opened with for as long as it is kept. So a change to what is
// accepted, or to what it means, goes into the latest dialect only, and the released ones stay as they are.
// A limit must become a field here before it changes.
type dialect struct {
	// These list the members that are read in each kind of object. The others are skipped. A nil list means all.
	verdictMembers, findingMembers, openedMembers, batchMembers, labelMembers []string
	answerMembers, choiceMembers                                              []string

	level func(text string) (Level, bool)
	score func(text string) (float64, error)
	// point reads a merged finding of an earlier decision.
	point func(data []byte) (Point, error)

	// keepsEmptyFindings says that, in a verdict with no word, an empty list of findings is read as empty and not as nil.
	keepsEmptyFindings bool
}

// latest is the dialect of new reviews, and of every UnmarshalJSON method.
var latest = &dialect{
	level: ParseLevel,
	score: parseScore,
	point: unmarshalLoosely[Point],

	keepsEmptyFindings: true,
}

// parseScore reads "8" or "8/10". It refuses other fractions, because "4/5" could stand for 4, 8 or 0.8.
func parseScore(text string) (float64, error) {
	points, scale, isFraction := strings.Cut(strings.Replace(Fold(text), "out of", "/", 1), "/")
	if isFraction && strings.TrimSpace(scale) != "10" {
		return 0, strconv.ErrSyntax
	}
	return parseNumber(strings.TrimSpace(points))
}

func parseNumber(text string) (float64, error) { return strconv.ParseFloat(text, 64) }

func unmarshalLoosely[T any](data []byte) (T, error) {
	var value T
	err := jsonv2.Unmarshal(data, &value, lenient, jsonv2.MatchCaseInsensitiveNames(true))
	return value, err
}
