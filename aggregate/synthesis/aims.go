package synthesis

import (
	"regexp"
	"strings"
)

var (
	productionGoal = regexp.MustCompile(`\b(?:production[- ](?:ready|grade|quality)|ready for production)\b`)
	prototypeGoal  = regexp.MustCompile(`\b(?:throw[- ]?away|disposable|weekend|quick[- ]and[- ]dirty),? (?:[\w-]+ )?(?:prototype|proof[- ]of[- ]concept|poc|spike)\b`)

	// clauseBreak matches where a clause ends. A word such as "not" or "maybe" applies only within its clause.
	clauseBreak = regexp.MustCompile(`;|[—–]| --? |\bbut\b|, (?:just|only|so|this is|it is|it's)\b`)
	// denied matches words that, before a phrase in the same clause, show that the phrase is not the goal.
	denied = regexp.MustCompile(`\b(?:not|no|never|neither|nor|non|nothing|none|cannot|without|avoid\w*|un(?:like|til|less)|rather than|instead of|` +
		`far from|short of|more than|less than|beyond|before|out of scope|if|whether|maybe|perhaps|might|may|could|eventual\w*|later|some ?day|one day|future)\b|n't\b`)
	// leftBehind matches words that, before "prototype", show that the prototype is the starting point.
	leftBehind = regexp.MustCompile(`\b(?:replac\w+|turn\w*|rewrit\w+|retir\w+|harden\w*|promot\w+|convert\w*|migrat\w+|remov\w+|delet\w+|evolv\w+|` +
		`take|from|old|existing|previous|earlier|was|began|started|last \w+'s)\b|\b(?:of|make) (?:the|our) $`)
	// dismissed matches words that, right after a phrase, deny it or postpone it.
	dismissed = regexp.MustCompile(`^[^,]{0,40}?(?:\b(?:is|are|was)(?:n't| (?:\w+ly )?(?:not|no|never))\b|\bnot (?:yet|required|needed|a goal|the goal|now)\b|` +
		`\b(?:non-?goal|out[- ]of[- ]scope|later|eventually|some ?day|can wait|future|optional|unnecessary|next (?:year|quarter|phase))\b)|^: (?:no|false)\b`)
)

// barOf returns the bar that the goal in the aims asks for, and the sentence that says so. It returns nothing if the
// goal names neither production nor a prototype, or both.
func barOf(aims string) (bar Bar, quote string) {
	for _, paragraph := range goalText(aims) {
		for _, sentence := range sentences(paragraph) {
			for _, stated := range barsIn(sentence) {
				if bar == "" {
					bar = stated
					quote = sentence
				} else if stated != bar {
					return "", ""
				}
			}
		}
	}
	return bar, quote
}

var typography = strings.NewReplacer("’", "'", "\u2010", "-", "\u2011", "-", "*", "", "_", "", "`", "")

func barsIn(sentence string) (bars []Bar) {
	if strings.HasSuffix(sentence, "?") {
		return nil
	}
	for _, clause := range clauseBreak.Split(typography.Replace(strings.ToLower(sentence)), -1) {
		if _, ok := affirms(clause, productionGoal); ok {
			bars = append(bars, Production)
		}
		if before, ok := affirms(clause, prototypeGoal); ok && !leftBehind.MatchString(before) {
			bars = append(bars, Prototype)
		}
	}
	return bars
}

// affirms reports whether a clause has the phrase and does not deny or postpone it. It also returns the text before the phrase.
func affirms(clause string, phrase *regexp.Regexp) (before string, ok bool) {
	at := phrase.FindStringIndex(clause)
	if at == nil {
		return "", false
	}
	return clause[:at[0]], !denied.MatchString(clause[:at[0]]) && !dismissed.MatchString(clause[at[1]:])
}
