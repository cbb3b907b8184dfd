package merge

// rivalShare is how well an earlier item must fit a later one, as a share of the best fit, to have it too.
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
		if l := best[c.docOf[i]]; l.score >= matchBar && !c.outbid(l, claims[l.b]) {
			matches[i] = c.docs[l.b].item
		}
	}
	return matches
}

// bestMatches links each of the docs before split to its most similar doc from split on.
func (c *corpus) bestMatches(split int) []link {
	best := make([]link, split)
	c.align(best)
	var x *index
	later := c.span(split, len(c.docs))
	if len(later) > maxBlock {
		x = newIndex(c, later)
	}
	for a := range int32(split) {
		if best[a].score > 0 {
			continue
		}
		candidates := later
		if x != nil {
			candidates = x.neighbours(a)
		}
		c.focus(a)
		for _, b := range candidates {
			if score := c.persistence(a, b); score > best[a].score {
				best[a] = link{a, b, score}
			}
		}
		c.blur(a)
	}
	return best
}

// outbid reports whether l's later item is really the continuation of another earlier one: of one that fits it far
// better, or of the same message at another place.
func (c *corpus) outbid(l, claim link) bool {
	mine, theirs := &c.docs[l.a], &c.docs[claim.a]
	return l.score < rivalShare*min(1, claim.score) || mine.title == theirs.title && mine.place.differs(theirs.place)
}
