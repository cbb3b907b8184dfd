package reply

import "strings"

// presentsQuotation reports whether the last sentence before a block introduces it as a quotation or example, and not as the judge's answer.
func presentsQuotation(leadIn string) bool {
	leadIn = strings.ReplaceAll(strings.TrimRight(leadIn, "*_ "), "’", "'")
	if !strings.HasSuffix(leadIn, ":") {
		return quotationTitle.MatchString(leadIn)
	}
	if cut := strings.LastIndex(leadIn, ". "); cut >= 0 && !strings.HasSuffix(leadIn[:cut], "e.g") {
		leadIn = leadIn[cut:]
	}
	if own := ownAnswerCue.FindString(leadIn); own != "" {
		return quotationTitle.MatchString(own) || strings.Contains(own, "draft") || earlierVerdict.MatchString(own)
	}
	return quotationCue.MatchString(leadIn)
}

// introducesOwnAnswer reports whether the prose around a fence is no more than a greeting and a closing courtesy.
func introducesOwnAnswer(before, after []line) bool {
	const longest = 200
	opening := ownText(before)
	closing := ownText(after)
	if len(opening) > longest || len(closing) > longest || quotationCue.MatchString(opening) {
		return false
	}
	return (opening == "" || introduction.MatchString(opening)) && (closing == "" || courtesy.MatchString(closing))
}

func ownText(lines []line) string {
	var text strings.Builder
	for _, l := range lines {
		text.WriteString(strings.ReplaceAll(l.own, "’", "'") + " ")
	}
	return strings.Join(strings.Fields(text.String()), " ")
}

func errQuoted(line int) error {
	return errorAt(line, "the only verdict is quoted, struck out, a draft or an example, so it is not the judge's answer; state the verdict on a line of its own")
}
