package synthesis

import (
	"regexp"
	"slices"
	"strings"
)

// topic is what a part of the aims is about.
type topic int

const (
	general topic = iota
	goal
	aside // non-goals, history and plans
)

var (
	hashHeading = regexp.MustCompile(`^(#{1,6})\s*(.*?)[\s#]*$`)
	underline   = regexp.MustCompile(`^(?:={3,}|-{3,})$`)
	// labelled is a line such as "Goal: …", "**Non-goals**" or "- **Out of scope:** …".
	labelled = regexp.MustCompile(`^(?:\*\*([^*:]{1,40}):?\*\*(?::|$)|\*\*([^*:]{1,40}):\*\*|([\pL][\pL /'’-]{0,39}):)\s*(.*)$`)
	listMark = regexp.MustCompile(`^(?:[-*+>]|\d+[.)])\s+(?:\[[ xX]\]\s+)?`)
	comment  = regexp.MustCompile(`(?s)<!--.*?-->|~~[^~\n]+~~`)

	asideTitle = wordsOf(`non[ _‑-]?(?:goals?|aims?|objectives?)|anti-?goals?|not|won['’]t|out[ -]of[ -]scope|exclu\w+|future|later|stretch|long[ -]term|` +
		`roadmap|background|history|nice[ -]to[ -]haves?|alternatives?|questions`)
	goalTitle = wordsOf(`goals?|objectives?|purpose|success criteria`)
)

func topicOf(title string) topic {
	switch {
	case asideTitle.MatchString(title):
		return aside
	case goalTitle.MatchString(title):
		return goal
	}
	return general
}

// goalText returns the paragraphs of Markdown aims that state the goal: those
// under a heading or label that says so, or failing that all that are not an aside.
func goalText(aims string) []string {
	var o outline
	lines := strings.Split(comment.ReplaceAllString(strings.TrimPrefix(aims, "\ufeff"), ""), "\n")
	fenced := false
	for i, line := range lines {
		line = strings.TrimSpace(line)
		heading := hashHeading.FindStringSubmatch(line)
		switch {
		case strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~"):
			fenced = !fenced
		case fenced:
		case line == "" || underline.MatchString(line):
			o.flush()
		case heading != nil:
			o.enter(len(heading[1]), heading[2])
		case i+1 < len(lines) && len(o.pending) == 0 && underline.MatchString(strings.TrimSpace(lines[i+1])) && !strings.HasSuffix(line, "."):
			o.enter(2, line)
		default:
			o.read(line)
		}
	}
	o.flush()
	if len(o.paragraphs[goal]) > 0 {
		return o.paragraphs[goal]
	}
	return o.paragraphs[general]
}

// labelLevel puts a label below every heading.
const labelLevel = 7

// outline sorts paragraphs by the headings that they are under.
type outline struct {
	open       [labelLevel + 1]topic
	pending    []string
	paragraphs [aside + 1][]string
}

func (o *outline) enter(level int, title string) {
	o.flush()
	clear(o.open[level:])
	o.open[level] = topicOf(title)
	// A heading may state the goal itself: "## Goal: a throwaway prototype".
	if _, rest, ok := strings.Cut(title, ":"); ok && strings.TrimSpace(rest) != "" {
		o.pending = []string{strings.TrimSpace(rest)}
		o.flush()
	}
}

func (o *outline) read(line string) {
	mark := listMark.FindString(line)
	line = line[len(mark):]
	if mark != "" {
		o.flush()
	}
	if m := labelled.FindStringSubmatch(line); m != nil {
		// Inside an aside such as "Non-goals:", a bullet with a label of its own does not end the aside, unless that label is a goal.
		if title := m[1] + m[2] + m[3]; topicOf(title) != general && (mark == "" || o.open[labelLevel] != aside || topicOf(title) == goal) {
			o.enter(labelLevel, title)
			line = m[4]
		}
	}
	o.pending = append(o.pending, line)
}

func (o *outline) flush() {
	if text := strings.TrimSpace(strings.Join(o.pending, " ")); text != "" {
		about := slices.Max(o.open[:])
		o.paragraphs[about] = append(o.paragraphs[about], text)
	}
	o.pending = nil
}
