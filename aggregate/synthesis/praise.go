package synthesis

import (
	"regexp"
	"strings"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/lists"
)

var (
	praising = wordsOf(`good|great|excellent|solid|sound|clean(?:ly)?|clear|well|correct(?:ly)?|robust|elegant|thorough|readable|idiomatic|sensible|` +
		`appropriately|strong|tidy|consistent|meets|no (?:[\w-]+ ){0,2}(?:secrets|vulnerabilities|regressions|injection|issues|problems)`)
	// A false compliment would mislead the author, so any sign of a reservation rules a clause out.
	reserved = wordsOf(`not|never|cannot|\w+n['’]t|but|however|though|although|except|without|lacks?|lacking|missing|needs?|should|must|would|could|if|` +
		`unless|until|once|only|less|hardly|barely|rather|instead|recommend\w*|consider|add|use|as well|risks?|bugs?|fails?|violat\w+|gaps?|clean up|` +
		`no (?:[\w-]+ )?(?:good|clear|clean|solid|sound|strong|consistent|robust|correct)|far from|nothing|none`)
	clauseEnd = regexp.MustCompile(`; |,? but | — `)
	// lead matches a linking word at the start of a clause. vague matches praise that names nothing in particular.
	lead  = regexp.MustCompile(`(?i)^(?:otherwise|overall|also|and|that said),? `)
	vague = regexp.MustCompile(`(?i)^(?:all else|everything else|the rest|looks? good|lgtm)\b`)
)

// praise returns the clauses that speak well of the work. They come from the voters' reasoning, and from findings such
// as "It retries correctly but never stops". They are not in their judge's list of strengths, so their index is -1.
func (c *committee) praise() (sources []events.Source) {
	for _, m := range c.voters {
		clauses := lists.FlatMap(sentences(m.Verdict.Reasoning), func(sentence string) []string { return clauseEnd.Split(sentence, -1) })
		for _, f := range m.findings {
			if granted, _, ok := strings.Cut(f.Text, " but "); ok && strings.HasSuffix(granted, " correctly") {
				clauses = append(clauses, granted)
			}
		}
		most := len(sources) + mostBullets
		for _, clause := range clauses {
			if len(sources) < most && praising.MatchString(clause) && !reserved.MatchString(clause) && !vague.MatchString(clause) {
				sources = append(sources, events.Source{Judge: m.Judge, Index: -1, Text: clause[len(lead.FindString(clause)):]})
			}
		}
	}
	return sources
}
