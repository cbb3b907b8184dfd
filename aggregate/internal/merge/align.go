package merge

import (
	"cmp"
	"slices"
	"strings"
)

// align pairs earlier and later findings that have exactly the same message in the same file, and stores the pairs in best. A
// scanner may repeat one message on many lines. Line numbers shift between attempts, so such findings are paired by their order.
func (c *corpus) align(best []link) {
	earlier, later := c.byMessage(0, len(best)), c.byMessage(len(best), len(c.docs))
	for len(earlier) > 0 && len(later) > 0 {
		switch order := c.compareMessages(earlier[0], later[0]); {
		case order < 0:
			earlier = earlier[1:]
		case order > 0:
			later = later[1:]
		default:
			n, m := c.runLength(earlier), c.runLength(later)
			c.zip(earlier[:n], later[:m], best)
			earlier, later = earlier[n:], later[m:]
		}
	}
}

// byMessage lists the docs in [from, to) by message and then by line.
func (c *corpus) byMessage(from, to int) []int32 {
	docs := span(from, to)
	slices.SortFunc(docs, func(i, j int32) int {
		return cmp.Or(c.compareMessages(i, j), cmp.Compare(c.docs[i].place.line, c.docs[j].place.line), cmp.Compare(i, j))
	})
	return docs
}

func (c *corpus) compareMessages(i, j int32) int {
	a, b := &c.docs[i], &c.docs[j]
	return cmp.Or(strings.Compare(a.place.path, b.place.path), strings.Compare(a.title, b.title), strings.Compare(a.detail, b.detail),
		strings.Compare(a.rule, b.rule), slices.Compare(a.advisories, b.advisories))
}

// runLength counts the leading docs that have the first one's message.
func (c *corpus) runLength(docs []int32) int {
	n := 1
	for n < len(docs) && c.compareMessages(docs[0], docs[n]) == 0 {
		n++
	}
	return n
}

// zip pairs two lists of findings with one message, in order. A finding in the longer list is skipped if the one after it is on a nearer line.
func (c *corpus) zip(earlier, later []int32, best []link) {
	gap := func(a, b int32) int {
		lines := c.docs[a].place.line - c.docs[b].place.line
		return max(lines, -lines)
	}
	for len(earlier) > 0 && len(later) > 0 {
		a, b := earlier[0], later[0]
		switch {
		case len(earlier) > len(later) && gap(earlier[1], b) < gap(a, b):
			earlier = earlier[1:]
		case len(later) > len(earlier) && gap(a, later[1]) < gap(a, b):
			later = later[1:]
		default:
			best[a] = link{a, b, repeated}
			earlier, later = earlier[1:], later[1:]
		}
	}
}
