package reply

import (
	"regexp"
	"strings"

	"github.com/gavel/gavel/events"
)

const levelPattern = `(?:(?i:severity|priority)\W{1,4})?([A-Za-z]+\d?|(?i:must.fix|non.blocking))(?i:[ -](?:severity|priority|risk))?(?i:(?: security)? (?:issue|bug|finding|vulnerability))?`

// severityTags match the ways to mark a severity in a line. Each captures the severity's word.
var severityTags = []*regexp.Regexp{
	regexp.MustCompile(`^[^\pL\d\[(]*[\[(][^\pL\])]*` + levelPattern + `[*_]*(?:[,/|][^\])]{1,30})?[\])][*_]*\s*[-–—:]?`),
	regexp.MustCompile(`^[^\pL\d]*` + levelPattern + `[*_\x60]*(?: \([^()]{1,30}\)[*_]*)?(?::[*_]*|\s[-–—|]\s|\s?[–—])`),
	regexp.MustCompile(`^[^\pL\d*]*\*\*[^\pL*]*` + levelPattern + `\.?\*\*\s`),
	regexp.MustCompile(`^\x60` + levelPattern + `\x60\s`),
	regexp.MustCompile(`^[*_]*\[[\w -]{1,20}\]\[` + levelPattern + `\][*_]*:?`),
	regexp.MustCompile(`^[*_]*\w{1,20} ?/ ?` + levelPattern + `[*_]*:[*_]*`),
	regexp.MustCompile(`^[^\pL\d]*(CRITICAL|HIGH|MEDIUM|LOW|P\d)[*_\x60]*\s`),
	regexp.MustCompile(`\s[*_]*[\[(][^\pL\])]*` + levelPattern + `[*_]*[\])][*_]*`),
	regexp.MustCompile(`[\s,;–—-]*[*_]*\b(?i:severity|priority)[*_]*[:=][^\pL]{0,12}([A-Za-z]+\d?)[*_.]*`),
	regexp.MustCompile(`\s[-–—]\s[*_]*` + levelPattern + `[*_.]*$`),
}

// cutSeverity returns the severity that a line is marked with, and the line without the mark.
func cutSeverity(text string) (events.Level, string) {
	for _, pattern := range severityTags {
		for _, at := range pattern.FindAllStringSubmatchIndex(text, 4) {
			level := severityOfLabel(strings.ToLower(strings.Replace(text[at[2]:at[3]], "-", " ", 1)))
			if level == "" {
				continue
			}
			rest := strings.TrimSpace(text[:at[0]] + text[at[1]:])
			if strings.Count(rest, "**")%2 == 1 {
				rest = strings.Replace(rest, "**", "", 1)
			}
			return level, rest
		}
	}
	return "", text
}

// startsFinding reports whether a line starts with a severity or a place, as each line of a linter's output does.
func startsFinding(raw string) bool {
	raw = head(raw)
	if leadingPlace.MatchString(raw) {
		return true
	}
	severity, rest := cutSeverity(raw)
	return severity != "" && rest != "" && !isField(raw) && !remarkLead.MatchString(raw)
}
