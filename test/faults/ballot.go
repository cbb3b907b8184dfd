//go:build unix

package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// leastScore is the total that a candidate needs. fixedPoints is what every candidate gets, before its points for syntax.
const (
	leastScore  = 74
	fixedPoints = 64
)

// ballot holds the parts of a verdict that the reference model in model.go needs.
type ballot struct {
	// word is "" under a policy that has none.
	word string
	// high says that it has a finding of high severity.
	high bool
	// yes is its vote on the item a. Every judge votes no on b.
	yes bool
	// syntax has its points for the candidates a and b.
	syntax [2]int
}

// vote adds a judge's verdict, which is a failure one time in thirty.
func (r *review) vote(random *rand.Rand, judge string) *event {
	pick := func(words ...string) string { return words[random.IntN(len(words))] }
	severity := pick("high", "medium", "low", "low")
	b := ballot{high: severity == "high", yes: random.IntN(3) > 0, syntax: [2]int{random.IntN(21), random.IntN(21)}}
	title := pick("Reset tokens never expire", "The reset token has no expiry", "Retries are unbounded")
	data := fmt.Sprintf(`"findings":[{"title":%q,"severity":%q}%s]`, title, severity, r.bulk())
	switch r.policy {
	case "panel", "vote":
		b.word = pick("approve", "approve", "reject")
		data += fmt.Sprintf(`,"verdict":%q`, b.word)
	case "synthesis":
		b.word = pick("approve", "concerns", "block")
		data += fmt.Sprintf(`,"verdict":%q,"score":%d`, b.word, 1+random.IntN(10))
	case "triage":
		vote := map[bool]string{true: "yes", false: "no"}[b.yes]
		data = fmt.Sprintf(`"items":{"a":{"verdict":%q,"reasoning":"Sound."},"b":{"verdict":"no","reasoning":"Risky."}}`, vote)
	case "arbitration":
		const scores = `{"scores":{"syntax_structure":%d,"test_quality":12,"functional_correctness":18,"code_quality":12,"simplicity_bonus":3}}`
		data = fmt.Sprintf(`"items":{"a":`+scores+`,"b":`+scores+`}`, b.syntax[0], b.syntax[1])
	}
	if random.IntN(30) == 0 {
		b = ballot{word: "failed"}
		data = `"verdict":"failed"`
	}
	e := r.add(judge, "verdict", votes, `{"reasoning":"The change is small and its tests are clear.",`+data+"}")
	e.ballot = b
	return e
}

// bulk returns the extra findings that make a verdict large: about 150 KB, and nearly as many as a verdict may have.
func (r *review) bulk() string {
	if !r.large {
		return ""
	}
	var findings strings.Builder
	for n := range 900 {
		fmt.Fprintf(&findings, `,{"title":"The name of handler%d does not say what it does","detail":"It is used from several places.","severity":"low","path":"part%d.go","line":%[1]d}`, n+1, n%30)
	}
	return findings.String()
}
