package merge

// The lowest scores at which a suggestion counts as the fix for a finding. The bar is lower when both are from one
// judge, because a judge's suggestions are mostly about its own findings.
const (
	ownRemedyBar   = 0.18
	otherRemedyBar = 0.3
)

// Remedies gives, for each suggestion, the index of the finding that it answers, or -1.
func (r Rules) Remedies(findings, suggestions []Item) []int {
	c := newCorpus(r)
	defer c.release()
	c.add(suggestions)
	split := len(c.docs)
	c.add(findings)
	c.weigh()

	candidates := c.candidates(split)
	answered := make([]int, len(suggestions))
	for i := range suggestions {
		a := c.docOf[i]
		best := 0.0
		answered[i] = -1
		c.selectDoc(a)
		for _, b := range candidates(a) {
			if fit := c.remedy(&c.docs[a], &c.docs[b]); fit > best {
				answered[i] = c.docs[b].item
				best = fit
			}
		}
		c.deselect(a)
	}
	return answered
}

// remedy scores a suggestion as the fix for a finding, or returns 0 if it is below the bar. Call selectDoc on the suggestion first.
func (c *corpus) remedy(suggestion, finding *doc) float64 {
	if suggestion.place.otherFile(finding.place) {
		return 0
	}
	if suggestion.judges.shares(finding.judges) {
		cosine, _, subjects := c.overlap(finding)
		if central := subjects > 1 || subjects == 1 && suggestion.subjects <= 3; central && cosine >= ownRemedyBar {
			return float64(cosine)
		}
	} else if score, _ := c.likeness(suggestion, finding); score >= otherRemedyBar {
		return score
	}
	return 0
}
