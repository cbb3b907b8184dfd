package merge

// modelLineError is how many lines away from a scanner's result a model or a person may place the same defect.
const modelLineError = 20

// distinct reports whether facts other than their wording show that a and b are two findings.
func distinct(a, b *doc) bool {
	if a.place.otherFile(b.place) || a.advisories.conflict(b.advisories) {
		return true
	}
	oneJudge := a.judges.shares(b.judges)
	gap := a.place.gap(b.place)
	switch {
	case a.tool != "" && b.tool != "":
		// A scanner does not reword itself, so any two of its results that differ at all are two problems.
		return oneJudge || a.tool == b.tool || gap > nearLines
	case a.tool != "" || b.tool != "":
		return gap > modelLineError
	}
	return oneJudge && otherRule(a.rule, b.rule)
}

// replaced reports whether facts other than their wording show that b, of a later attempt, is not the finding a.
func replaced(a, b *doc) bool {
	return a.advisories.conflict(b.advisories) || a.tool == b.tool && otherRule(a.rule, b.rule)
}

func otherRule(a, b string) bool { return a != "" && b != "" && a != b }
