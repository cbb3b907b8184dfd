package merge

import "math"

// sizeBonus raises a cluster's scores as it grows, because a high mean over many findings is less likely to be chance.
var sizeBonus = func() (sizeBonus [9]float64) {
	for size := range sizeBonus {
		sizeBonus[size] = max(1, 0.8*math.Pow(float64(size), 0.4))
	}
	return sizeBonus
}()

// A linkage is the state of average-link clustering over one block. A cluster's number is the lowest position of its docs in the block.
type linkage struct {
	n       int
	pairs   []float64 // n by n: the affinity of two docs
	links   []float64 // n by n: the mean affinity of two clusters
	size    []int     // zero once a cluster has been absorbed
	judges  []judgeSet
	nearest []int // each cluster's best partner
	home    []int // each doc's cluster
}

// cluster groups the docs of a block, and sets each doc's leader: the doc that represents its group.
func (c *corpus) cluster(block []int32) {
	n := len(block)
	l := &c.linkage
	*l = linkage{
		n: n, pairs: zeroed(l.pairs, n*n), links: l.links, judges: zeroed(l.judges, n),
		size: zeroed(l.size, n), nearest: zeroed(l.nearest, n), home: zeroed(l.home, n),
	}
	for i, a := range block {
		l.size[i] = 1
		l.home[i] = i
		l.judges[i] = c.docs[a].judges
		c.selectDoc(a)
		for j := i + 1; j < n; j++ {
			score := c.affinity(a, block[j])
			l.pairs[i*n+j], l.pairs[j*n+i] = score, score
		}
		c.deselect(a)
	}
	l.agglomerate()
	for i := range block {
		if l.size[i] > 0 {
			c.chooseLeader(l, block, i)
		}
	}
}

// agglomerate keeps joining the two closest clusters while their score is above groupBar.
func (l *linkage) agglomerate() {
	l.links = append(l.links[:0], l.pairs...)
	for i := range l.n {
		l.findNearest(i)
	}
	for {
		best := -1
		score := groupBar
		for i, j := range l.nearest {
			if l.size[i] > 0 && j >= 0 && l.closeness(i, j) > score {
				best = i
				score = l.closeness(i, j)
			}
		}
		if best < 0 {
			return
		}
		l.join(best, l.nearest[best])
	}
}

// closeness scores how well two clusters would fit in one group. A judge seldom makes the same point twice, so the
// score falls as more of their judges are in both.
func (l *linkage) closeness(i, j int) float64 {
	mean := l.links[i*l.n+j]
	if mean <= 0 || mean > repeated/2 {
		return mean
	}
	a, b := l.judges[i], l.judges[j]
	overlap := float64(a.and(b).count()) / float64(min(a.count(), b.count()))
	return mean * (1 - overlap) * sizeBonus[min(l.size[i], len(sizeBonus)-1)] * sizeBonus[min(l.size[j], len(sizeBonus)-1)]
}

// findNearest looks among the later clusters only, which covers each pair once.
func (l *linkage) findNearest(i int) {
	l.nearest[i] = -1
	best := groupBar
	for j := i + 1; j < l.n; j++ {
		if l.size[j] == 0 {
			continue
		}
		if score := l.closeness(i, j); score > best {
			l.nearest[i] = j
			best = score
		}
	}
}

// join absorbs cluster b into the earlier cluster a.
func (l *linkage) join(a, b int) {
	n := l.n
	sizeA, sizeB := float64(l.size[a]), float64(l.size[b])
	l.size[a] += l.size[b]
	l.size[b] = 0
	l.judges[a] = l.judges[a].or(l.judges[b])
	for k := range n {
		mean := (float64(sizeA*l.links[a*n+k]) + float64(sizeB*l.links[b*n+k])) / (sizeA + sizeB)
		l.links[a*n+k], l.links[k*n+a] = mean, mean
		if l.home[k] == b {
			l.home[k] = a
		}
	}
	for k, j := range l.nearest {
		switch {
		case l.size[k] == 0:
		case k == a || j == a || j == b:
			l.findNearest(k)
		case k < a && l.closeness(k, a) > groupBar && (j < 0 || l.closeness(k, a) > l.closeness(k, j)):
			l.nearest[k] = a
		}
	}
}

// chooseLeader picks the member of a cluster that is most like the others, with a mild preference for brevity.
func (c *corpus) chooseLeader(l *linkage, block []int32, cluster int) {
	leader := block[cluster]
	best := 0.0
	for i := cluster; i < l.n; i++ {
		if l.home[i] != cluster {
			continue
		}
		d := &c.docs[block[i]]
		support := float64(d.copies - 1)
		for j := cluster; j < l.n; j++ {
			if l.home[j] == cluster {
				support += float64(min(1, l.pairs[i*l.n+j]) * float64(c.docs[block[j]].copies))
			}
		}
		support *= clarity(d)
		if support > best {
			leader = block[i]
			best = support
		}
	}
	for i := cluster; i < l.n; i++ {
		if l.home[i] == cluster {
			c.docs[block[i]].leader = leader
		}
	}
}

// clarity is highest for a title of about one line: a shorter one says too little, and a longer one buries the point.
func clarity(d *doc) float64 {
	const (
		line      = 80
		tolerance = 400 // the distance from that length at which clarity has halved
	)
	n := float64(len(d.title))
	score := tolerance / (tolerance + max(n-line, line-n))
	// If a defect has merged with the lack of a test for it, the defect should give the title.
	if d.stance == wantsTests {
		return score / 2
	}
	return score
}
