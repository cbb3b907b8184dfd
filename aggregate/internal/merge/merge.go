// Package merge finds the findings that make the same point in different words.
//
// Each distinct finding becomes a "doc": a weighted bag of word stems (terms.go, corpus.go). Pairs get a score (score.go),
// and groups form by average-link clustering (cluster.go). Large inputs are first cut into blocks of likely neighbours
// (blocks.go). Everything is deterministic and safe for concurrent use. docs/merging.md has the method and its measurements.
package merge

import "slices"

// Item is one finding. It may be only a Title, possibly several sentences long.
type Item struct {
	Judge, Title, Detail, Category, Path string
	// Tool is set on a scanner's result, and Rule is the id of the check that it failed.
	Tool, Rule    string
	Line, EndLine int
}

// Group partitions items by the point they make. Each group lists indexes into items, its most representative member
// first and the rest ascending. Groups are ordered by their lowest index, and every index appears once.
func (r Rules) Group(items []Item) [][]int {
	if len(items) == 0 {
		return nil
	}
	c := newCorpus(r)
	defer c.release()
	c.add(items)
	c.weigh()
	for _, block := range c.blocks() {
		c.cluster(block)
	}
	return c.groups()
}

// groups lists the clustered items as Group returns them.
func (c *corpus) groups() [][]int {
	groups := make([][]int, 0, len(c.docs))
	groupOf := slices.Repeat([]int{-1}, len(c.docs)) // by leader
	for i, d := range c.docOf {
		leader := c.docs[d].leader
		if groupOf[leader] < 0 {
			groupOf[leader] = len(groups)
			groups = append(groups, []int{c.docs[leader].item})
		}
		if n := groupOf[leader]; i != groups[n][0] {
			groups[n] = append(groups[n], i)
		}
	}
	return groups
}
