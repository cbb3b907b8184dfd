package merge

import (
	"cmp"
	"slices"
)

// blocks splits the docs into sorted sets of at most maxBlock, so that docs that could merge are in the same set. The
// most similar pairs are joined first, so a set that would grow too large is split between its least similar docs.
func (c *corpus) blocks() [][]int32 {
	all := span(0, len(c.docs))
	if len(all) <= maxBlock {
		return [][]int32{all}
	}
	parent := slices.Clone(all)
	size := slices.Repeat([]int{1}, len(all))
	root := func(d int32) int32 {
		for parent[d] != d {
			parent[d] = parent[parent[d]]
			d = parent[d]
		}
		return d
	}
	for _, l := range c.strongLinks(all) {
		if a, b := root(l.a), root(l.b); a != b && size[a]+size[b] <= maxBlock {
			parent[b] = a
			size[a] += size[b]
		}
	}
	blocks := make([][]int32, len(all))
	for _, d := range all {
		if r := root(d); size[r] > 1 {
			blocks[r] = append(blocks[r], d)
		}
	}
	return slices.DeleteFunc(blocks, func(block []int32) bool { return block == nil })
}

// strongLinks lists the pairs of neighbouring docs that score above groupBar, highest first.
func (c *corpus) strongLinks(docs []int32) []link {
	x := newIndex(c, docs)
	var links []link
	for _, a := range docs {
		c.selectDoc(a)
		for _, b := range x.neighbours(a) {
			if score := c.affinity(a, b); a != b && score > groupBar {
				links = append(links, link{a, b, score})
			}
		}
		c.deselect(a)
	}
	slices.SortFunc(links, func(l, m link) int {
		return cmp.Or(cmp.Compare(m.score, l.score), int(l.a-m.a), int(l.b-m.b))
	})
	return links
}
