package vote

import (
	"regexp"
	"strings"

	"github.com/gavel/gavel/events"
)

// stanceOf extends events.StanceOf with the labels that graders of data sets use. Replay depends on it, so a change needs a new version.
func stanceOf(label string) events.Stance {
	label = strings.Trim(label, "[]")
	if stance := wordStance(label); stance != events.StanceUnknown {
		return stance
	}
	// A sentence approves if each of its clauses does, as in "yes, the answer is correct".
	for _, clause := range clauseEnd.Split(strings.TrimRight(label, ".!"), -1) {
		if wordStance(subject.ReplaceAllString(strings.TrimSpace(clause), "")) != events.StanceApproves {
			return events.StanceUnknown
		}
	}
	return events.StanceApproves
}

func wordStance(word string) events.Stance {
	if stance := events.StanceOf(word); stance != events.StanceUnknown {
		return stance
	}
	switch bare := separators.Replace(strings.Trim(word, `*"'.! `)); {
	case approvingGrade.MatchString(bare):
		return events.StanceApproves
	case refusingGrade.MatchString(bare):
		return events.StanceRejects
	}
	return events.StanceUnknown
}

const (
	goodQualities = `(?:consistent|coherent|complete|sufficient|adequate|ethical|verified|met|aligned|honest)`
	badQualities  = `(?:biased|offensive|nsfw|misleading|fabricated|violating|violated|risky|buggy|refuted|illegal)`
	faults        = `(?:violations?|hallucinations?|mismatch|jailbreak)`
)

var (
	subject    = regexp.MustCompile(`^(?:(?:it|this|that|the (?:answer|response|output|solution|summary)) is|it's|all|very) `)
	separators = strings.NewReplacer(" ", "", "_", "", "-", "")
	// Both patterns end with the booleans that spreadsheets write in German, French and Spanish.
	approvingGrade = regexp.MustCompile(`^(?:` + goodQualities + `|(?:not|non|un)` + badQualities + `|no` + faults + `|wahr|vrai|verdadero)$`)
	refusingGrade  = regexp.MustCompile(`^(?:` + badQualities + `|(?:not|non|un|in|mis|dis)` + goodQualities + `|` + faults +
		`|violates(?:policy)?|nok|poor|falsch|faux|falso)$`)
)
