package merge

// The least fit at which a suggestion answers a finding. A judge's own
// suggestions mostly answer its own findings, so there one shared subject will do for a short one.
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

	var x *index
	candidates := c.span(split, len(c.docs))
	if len(candidates) > maxBlock {
		x = newIndex(c, candidates)
	}
	answered := make([]int, len(suggestions))
	for i := range suggestions {
		a, best := c.docOf[i], 0.0
		if answered[i] = -1; x != nil {
			candidates = x.neighbours(a)
		}
		c.focus(a)
		for _, b := range candidates {
			if fit := c.remedy(&c.docs[a], &c.docs[b]); fit > best {
				answered[i], best = c.docs[b].item, fit
			}
		}
		c.blur(a)
	}
	return answered
}

// remedy scores a suggestion, which is in focus, as the answer to a finding. It is 0 below the bar.
func (c *corpus) remedy(suggestion, finding *doc) float64 {
	if suggestion.place.otherFile(finding.place) {
		return 0
	}
	if suggestion.judges.and(finding.judges) != (judgeSet{}) {
		cosine, _, subjects := c.overlap(finding)
		if central := subjects > 1 || subjects == 1 && suggestion.subjects <= 3; central && cosine >= ownRemedyBar {
			return float64(cosine)
		}
	} else if score, _ := c.likeness(suggestion, finding); score >= otherRemedyBar {
		return score
	}
	return 0
}
