// Package merge finds the findings that make the same point in different words.
//
// Findings become weighted bags of stems (terms.go, corpus.go), pairs get a score (score.go), and groups form by
// average link (cluster.go). Large inputs are first cut into blocks of likely neighbours (blocks.go). Everything is
// deterministic and safe for concurrent use. docs/merging.md has the method and its measurements.
package merge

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

// groups lays the clustered items out as Group returns them, in two allocations.
func (c *corpus) groups() [][]int {
	count := 0
	for _, d := range c.docOf {
		leader := &c.docs[c.docs[d].leader]
		if leader.members++; leader.members == 1 {
			leader.group = count
			count++
		}
	}
	groups, free := make([][]int, count), make([]int, len(c.docOf))
	for i, d := range c.docOf {
		leader := &c.docs[c.docs[d].leader]
		g := &groups[leader.group]
		if *g == nil {
			free[0] = leader.item
			*g, free = free[:1:leader.members], free[leader.members:]
		}
		if i != leader.item {
			*g = append(*g, i)
		}
	}
	return groups
}
