package merge

import (
	"cmp"
	"slices"
	"strings"
)

// These bound the work per doc, which keeps large inputs linear.
const (
	maxBlock      = 256 // docs that are all compared with each other
	maxVisits     = 768 // postings read to find one doc's neighbours
	maxPerTerm    = 128 // postings read for one term
	maxNeighbours = 12
	maxNearby     = 4 // this many docs on each side, in order of file and line, are neighbours whatever their words
)

// An index finds the docs that share the most rare terms with a given one.
type index struct {
	*corpus
	byPlace  []int32     // the indexed docs, ordered by place
	postings [][]posting // by term, in that order
	sums     []float32   // by rank; zero between searches
	touched  []int32
	rarest   []term
	found    []int32
}

type posting struct {
	rank   int32 // in byPlace
	weight float32
}

// candidates returns a function that, for a given doc, lists the docs worth comparing with it. It considers only those
// at index from or later. If there are few, it lists them all.
func (c *corpus) candidates(from int) func(d int32) []int32 {
	docs := span(from, len(c.docs))
	if len(docs) > maxBlock {
		return newIndex(c, docs).neighbours
	}
	return func(int32) []int32 { return docs }
}

func newIndex(c *corpus, docs []int32) *index {
	x := &index{corpus: c, byPlace: slices.Clone(docs), sums: make([]float32, len(docs))}
	slices.SortFunc(x.byPlace, x.comparePlaces)
	x.postings = make([][]posting, len(c.vocab.Values))
	for rank, d := range x.byPlace {
		for _, t := range c.docs[d].terms {
			x.postings[t.id] = append(x.postings[t.id], posting{int32(rank), t.weight})
		}
	}
	return x
}

func (x *index) comparePlaces(i, j int32) int {
	a, b := &x.docs[i], &x.docs[j]
	if order := cmp.Or(strings.Compare(a.place.path, b.place.path), cmp.Compare(a.place.line, b.place.line)); order != 0 {
		return order
	}
	return cmp.Or(strings.Compare(a.title, b.title), cmp.Compare(i, j))
}

// neighbours lists the indexed docs most likely to resemble d. The list may include d itself and duplicates, and is
// valid until the next call.
func (x *index) neighbours(d int32) []int32 {
	rank, _ := slices.BinarySearchFunc(x.byPlace, d, x.comparePlaces)
	x.visit(d, int32(rank))
	top := x.found[:0]
	for _, r := range x.touched {
		if len(top) == maxNeighbours {
			if x.sums[r] <= x.sums[top[len(top)-1]] {
				continue
			}
			top = top[:len(top)-1]
		}
		top = append(top, r)
		for i := len(top) - 1; i > 0 && x.sums[top[i-1]] < x.sums[r]; i-- {
			top[i-1], top[i] = r, top[i-1]
		}
	}
	for _, r := range x.touched {
		x.sums[r] = 0
	}
	for i, r := range top {
		top[i] = x.byPlace[r]
	}
	top = append(top, window(x.byPlace, rank, 2*maxNearby)...)
	x.found = top
	return top
}

// visit adds up each doc's partial cosine with d, rarest terms first. For a common term it reads only the docs nearest to d's place.
func (x *index) visit(d, rank int32) {
	x.touched = x.touched[:0]
	x.rarest = append(x.rarest[:0], x.docs[d].terms...)
	slices.SortFunc(x.rarest, func(a, b term) int {
		return cmp.Or(len(x.postings[a.id])-len(x.postings[b.id]), int(a.id-b.id))
	})
	visits := 0
	for _, t := range x.rarest {
		postings := x.postings[t.id]
		if len(postings) > maxPerTerm {
			at, _ := slices.BinarySearchFunc(postings, rank, func(p posting, rank int32) int { return int(p.rank - rank) })
			postings = window(postings, at, maxPerTerm)
		}
		for _, p := range postings {
			if x.sums[p.rank] == 0 {
				x.touched = append(x.touched, p.rank)
			}
			x.sums[p.rank] += float32(p.weight * t.weight)
		}
		visits += len(postings)
		if visits >= maxVisits {
			return
		}
	}
}

// window returns up to size elements around s[at].
func window[T any](s []T, at, size int) []T {
	from := max(0, min(at-size/2, len(s)-size))
	return s[from:min(from+size, len(s))]
}
