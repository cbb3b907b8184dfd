package merge

// rivalShare lets a second earlier item match the same later one, if its score is at least this share of the best score.
const rivalShare = 0.6

// Match gives, for each of earlier, the index in later of the same point, even reworded, or -1. Judge is ignored, and
// a line number only breaks ties, since lines move between revisions. Several earlier items may share a later one.
func (r Rules) Match(earlier, later []Item) []int {
	matches := make([]int, len(earlier))
	if len(earlier) == 0 {
		return matches
	}
	c := newCorpus(r)
	defer c.release()
	c.add(earlier)
	split := len(c.docs)
	c.add(later)
	c.weigh()

	best := c.bestMatches(split)
	claims := make([]link, len(c.docs)) // for each later doc, the earlier one that fits it best
	for _, l := range best {
		if l.score > claims[l.b].score {
			claims[l.b] = l
		}
	}
	for i := range matches {
		matches[i] = -1
		if l := best[c.docOf[i]]; l.score >= matchBar && !c.taken(l, claims[l.b]) {
			matches[i] = c.docs[l.b].item
		}
	}
	return matches
}

// bestMatches links each of the docs before split to its most similar doc from split on.
func (c *corpus) bestMatches(split int) []link {
	best := make([]link, split)
	c.align(best)
	candidates := c.candidates(split)
	for a := range int32(split) {
		if best[a].score > 0 {
			continue
		}
		c.selectDoc(a)
		for _, b := range candidates(a) {
			if score := c.persistence(a, b); score > best[a].score {
				best[a] = link{a, b, score}
			}
		}
		c.deselect(a)
	}
	return best
}

// taken reports whether l's later item should go to the earlier item in claim instead. It should if that one fits it
// far better, or has the same message as l's earlier item but another place.
func (c *corpus) taken(l, claim link) bool {
	mine, theirs := &c.docs[l.a], &c.docs[claim.a]
	return l.score < rivalShare*min(1, claim.score) || mine.title == theirs.title && mine.place.differs(theirs.place)
}
