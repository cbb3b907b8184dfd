package reply

import (
	"regexp"
	"strings"
)

var (
	// tag matches XML tags, and the markers that open models put around their thinking.
	tag = regexp.MustCompile(`^(?:<(/?)([A-Za-z][\w:-]*)(?:\s+[\w-]+=(?:"[^"\n]*"|'[^'\n]*'|\w+)|\s+open)*\s*>|\[(/?)(THINK|THINKING|THOUGHTS?|REASONING|thinking)\]|◁(/?)(think)▷|<\|(begin_of_|end_of_|START_|END_|/|)(thought|think|thinking|THINKING|solution|RESPONSE)\|>)`)
	// draftName matches the tags in which models think aloud.
	draftName = regexp.MustCompile(`(?i)^(?:\w+[:_-])*(?:\w*think(?:ing)?|thoughts?|reasoning|reflect(?:ions?|ing)?|scratch(?:pad)?|analysis|drafts?|monologue|plan(?:ning)?|deliberation|internal|brainstorm(?:ing)?|cot)(?:[_-]\w+)?$`)
	// quotationName matches the tags whose content is struck out, or is not the judge's own.
	quotationName = regexp.MustCompile(`(?i)^(?:s|del|strike|q|blockquote|pre|code|quote|quoted|(?:\w+[_-])?(?:examples?|template|diff|description)|(?:previous|prior|untrusted|user|material|tool)[\w-]*)$`)
	// layoutName matches the tags that only wrap or style the judge's own words.
	layoutName = regexp.MustCompile(`(?i)^(?:details|div|p|span|b|strong|em|i|h[1-6]|(?:\w+_)?(?:answer|response|result|output|review|judge?ment|evaluation|assessment|report|summary|solution|json))$`)
	fieldName  = regexp.MustCompile(`(?i)^(?:(?:final_)?verdict|score|findings|concerns|suggestions)$`)

	endsInWord      = regexp.MustCompile(`(?:[\pL\d,] |["'(/\pL])$`)
	startsAsProse   = regexp.MustCompile(`^(?: [\p{Ll}(]|[.,;:)"'])`)
	foldedThinking  = regexp.MustCompile(`(?i)^<details[^>]*>\s*<summary>\W*(?:thinking|thoughts?|draft)`)
	harmonyAnalysis = regexp.MustCompile(`^(?:<\|start\|>assistant)?<\|channel\|>analysis`)
	controlToken    = regexp.MustCompile(`^(?:(?:<\|start\|>assistant)?<\|channel\|>final<\|message\|>|<\|\w+\|>)`)
)

// scanTag takes the comment or the tag that starts here, or else one byte.
func (s *scanner) scanTag() error {
	rest := s.rest()
	found := tag.FindStringSubmatch(head(rest))
	switch {
	case strings.HasPrefix(rest, "<!--"):
		return s.dropThrough("<!--", "-->")
	case foldedThinking.MatchString(head(rest)):
		return s.dropThrough("<details>", "</details>")
	case strings.HasPrefix(rest, "<|channel>thought"):
		return s.dropThrough("<|channel>thought", "<channel|>")
	case harmonyAnalysis.MatchString(head(rest)):
		return s.dropThrough("<|channel|>analysis", "<|channel|>final<|message|>")
	case found == nil:
		if token := controlToken.FindString(head(rest)); token != "" {
			s.drop(len(token))
		} else {
			s.keep(1)
		}
		return nil
	}
	whole := found[0]
	name := found[2] + found[4] + found[6] + found[8]
	closes := found[1]+found[3]+found[5] == "/" || found[7] == "/" || strings.HasPrefix(strings.ToLower(found[7]), "end")
	_, before := s.recentProse()
	switch {
	case isMention(before, rest[len(whole):]):
		s.keep(len(whole))
	case draftName.MatchString(name) && closes:
		s.dropAllBefore()
		s.drop(len(whole))
	case draftName.MatchString(name):
		return s.dropThrough(whole, closingOf(whole, name))
	case closes && (layoutName.MatchString(name) || fieldName.MatchString(name)):
		s.drop(len(whole))
	case closes:
		s.keep(len(whole))
	default:
		return s.scanOpeningTag(whole, name, before)
	}
	return nil
}

func (s *scanner) scanOpeningTag(whole, name, before string) error {
	closing := closingOf(whole, name)
	startsLine := strings.TrimSpace(before) == ""
	closesSoon := strings.Contains(head(s.rest()), closing)
	startsReply := startsLine && s.offset < 200 && strings.TrimSpace(s.text[:s.offset]) == ""
	switch {
	case quotationName.MatchString(name) && (startsLine || closesSoon && !strings.EqualFold(name, "code")):
		return s.dropThrough(whole, closing)
	case startsReply && indexFold(s.rest(), closing) < 0:
		return s.dropThrough(whole, closing)
	case fieldName.MatchString(name):
		s.drop(len(whole))
		if !startsLine {
			s.prose = append(s.prose, ' ')
		}
		s.prose = append(s.prose, strings.ReplaceAll(name, "_", " ")+": "...)
	case layoutName.MatchString(name):
		s.drop(len(whole))
	case startsLine && s.searches < 100:
		s.scanUnknownTag(whole, closing)
	default:
		s.keep(len(whole))
	}
	return nil
}

// scanUnknownTag drops an element that holds a verdict, since it may be a draft. An element with a rejection is kept.
func (s *scanner) scanUnknownTag(opening, closing string) {
	s.searches++
	end := indexFold(s.rest(), closing)
	content := s.rest()[:max(end, 0)]
	if strings.Contains(strings.ToLower(content), "verdict") && !statedRejection.MatchString(content) {
		s.draftLine = s.line()
		s.drop(end + len(closing))
	} else {
		s.keep(len(opening))
	}
}

// isMention reports whether a tag is a word in a sentence, as in a review of code that handles such tags.
func isMention(before, after string) bool {
	return endsInWord.MatchString(before[max(0, len(before)-8):]) && startsAsProse.MatchString(head(after))
}

func closingOf(opening, name string) string {
	switch {
	case strings.HasPrefix(opening, "<|") && opening != "<|"+name+"|>":
		return strings.NewReplacer("begin_of_", "end_of_", "START_", "END_").Replace(opening)
	case opening[0] == '<' && opening[1] != '|':
		return "</" + name + ">"
	default:
		return strings.Replace(opening, name, "/"+name, 1)
	}
}

// dropThrough drops everything up to the end of closing. If closing is missing, the reply was cut off.
func (s *scanner) dropThrough(opening, closing string) error {
	rest := s.rest()
	end := indexOfClosing(rest, closing)
	if end < 0 {
		return errorAt(s.line(), "%.40s is never closed, so the reply was cut off and gives no verdict; ask again, with a higher token limit", opening)
	}
	if draftName.MatchString(trimSymbols(opening)) || strings.Contains(strings.ToLower(rest[:end]), "verdict") {
		s.draftLine = s.line()
	}
	s.drop(end + len(closing))
	return nil
}

// dropAllBefore handles a closing tag that has no opening tag. Some chat templates put the opening one in the prompt.
func (s *scanner) dropAllBefore() {
	s.prose = append(s.prose[:s.blankLines], strings.Repeat("\n", s.lineEnds-s.blankLines)...)
	s.blankLines = s.lineEnds
	s.draftLine = s.line()
	s.json = nil
	s.fences = nil
}

// indexOfClosing finds the first closing marker that is not a word in a sentence, or returns -1.
func indexOfClosing(text, closing string) int {
	for offset := 0; ; offset++ {
		next := indexFold(text[offset:], closing)
		if next < 0 {
			return -1
		}
		offset += next
		if closing == "-->" || !strings.HasSuffix(text[:offset], " ") || !isMention(text[:offset], text[offset+len(closing):]) {
			return offset
		}
	}
}

// indexFold is strings.Index without regard to case, for a marker that does not start with a letter.
func indexFold(text, marker string) int {
	for offset := 0; ; offset++ {
		next := strings.IndexByte(text[offset:], marker[0])
		offset += next
		if next < 0 || offset+len(marker) > len(text) {
			return -1
		}
		if strings.EqualFold(text[offset:offset+len(marker)], marker) {
			return offset
		}
	}
}
