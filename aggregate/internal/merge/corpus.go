package merge

import (
	"math"
	"math/bits"
	"slices"
	"sync"
)

// maxPooled is the most terms that a corpus may have held and still be reused. Larger ones would pin their memory.
const maxPooled = 1 << 14

// Rarity is measured as if there were priorDocs more docs, priorCount of them with the term.
const (
	priorDocs  = 10
	priorCount = 4
)

// longDoc is the number of terms from which a doc is prose. There, a term that no other doc has is more likely its
// judge's way of explaining than its subject.
const longDoc = 32

// A doc is one distinct finding: items that are equal but for their judge share it.
type doc struct {
	title, detail, category string
	tool, rule              string
	advisories              advisories

	place    place
	item     int      // the first item with this text
	copies   int      // how many items have it
	judges   judgeSet // who raised it
	terms    []term   // of unit length, once weighed
	words    float64  // how much it says, in topical words
	subjects int      // how many of its title's words are more than plain
	foreign  bool     // whether it is mostly in a script for which there is no lexicon

	stance      testStance
	cachedClaim *claim

	leader         int32 // the doc that represents its group
	group, members int   // on a leader: the group's number and size
}

// A term is one stem, identifier or word pair in a doc.
type term struct {
	id           int32
	weight, word float32 // word is the term's share of doc.words
}

// subjects is 1 for a word that says what a title is about, else 0.
func (t term) subjects() (n int) {
	if t.word > plainCredit {
		n = 1
	}
	return n
}

// judgeSet has a bit for each judge. Past 128 judges bits are shared, which only makes merging more cautious.
type judgeSet struct{ low, high uint64 }

func (s judgeSet) and(t judgeSet) judgeSet { return judgeSet{s.low & t.low, s.high & t.high} }
func (s judgeSet) or(t judgeSet) judgeSet  { return judgeSet{s.low | t.low, s.high | t.high} }
func (s judgeSet) count() int              { return bits.OnesCount64(s.low) + bits.OnesCount64(s.high) }

func (s judgeSet) shares(t judgeSet) bool { return s.and(t) != judgeSet{} }

func onlyJudge(n int) judgeSet { return judgeSet{1 << (n % 128), 1 << ((n + 64) % 128)} }

// A corpus holds the docs of one call, and the scratch space that calls hand on to each other.
type corpus struct {
	rules  Rules
	docs   []doc
	docOf  []int32 // by item
	terms  []term  // every doc's terms, end to end
	vocab  vocabulary
	seen   map[Item]int32
	judges map[string]int
	doubt  float64 // the cosine that any two docs may owe to chance: few docs cannot tell common words from rare

	focused []presence // by term
	rarity  []float32  // by the number of docs that have a term
	ids     []int32
	linkage linkage
	memo    memo
}

var corpora = sync.Pool{New: func() any { return &corpus{seen: map[Item]int32{}, judges: map[string]int{}} }}

func newCorpus(rules Rules) *corpus {
	c := corpora.Get().(*corpus) //nolint:forcetypeassert // The pool holds nothing else.
	c.rules = rules
	c.vocab.reset()
	return c
}

func (c *corpus) release() {
	if len(c.terms)+len(c.docOf) > maxPooled {
		return
	}
	clear(c.docs)
	clear(c.judges)
	c.docs, c.docOf, c.terms = c.docs[:0], c.docOf[:0], c.terms[:0]
	corpora.Put(c)
}

// add reads items into docs. Items of separate calls never share a doc.
func (c *corpus) add(items []Item) {
	first := len(c.docs)
	if !c.rules.Identity {
		items = withoutIdentity(items)
	}
	for i := range items {
		item := &items[i]
		id := c.docFor(items, i, first)
		if int(id) == len(c.docs) {
			c.docs = append(c.docs, doc{
				title: head(item.Title, maxTitle), detail: head(item.Detail, maxDetail), category: head(item.Category, maxLabel),
				place: placeOf(*item), stance: stanceOf(item.Title), item: i, leader: id,
				tool: item.Tool, rule: item.Rule,
			})
			if c.rules.Identity {
				c.docs[id].advisories = item.Advisories()
			}
			c.read(&c.docs[id])
		}
		c.docs[id].copies++
		c.docs[id].judges = c.docs[id].judges.or(onlyJudge(c.judgeNumber(item.Judge)))
		c.docOf = append(c.docOf, id)
	}
	clear(c.seen)
}

func withoutIdentity(items []Item) []Item {
	plain := make([]Item, len(items))
	for i, item := range items {
		plain[i] = Item{Judge: item.Judge, Title: item.Title, Detail: item.Detail, Category: item.Category, Path: item.Path, Line: item.Line}
	}
	return plain
}

// docFor returns the doc, from first on, that has the text of items[i], or else the number of the next doc.
func (c *corpus) docFor(items []Item, i, first int) int32 {
	const few = 32 // are sooner compared than hashed
	item := items[i]
	if len(items) <= few {
		for id := first; id < len(c.docs); id++ {
			other := &items[c.docs[id].item]
			if item.Judge = other.Judge; item.Title == other.Title && item == *other {
				return int32(id)
			}
		}
		return int32(len(c.docs))
	}
	item.Judge = ""
	id, ok := c.seen[item]
	if !ok {
		id = int32(len(c.docs))
		c.seen[item] = id
	}
	return id
}

func (c *corpus) judgeNumber(judge string) int {
	number, ok := c.judges[judge]
	if !ok {
		number = len(c.judges)
		c.judges[judge] = number
	}
	return number
}

// weigh scales terms by their rarity in this corpus, and docs to unit length. The prior keeps a small corpus, where
// counts say little, from discounting exactly the words that two findings share.
func (c *corpus) weigh() {
	c.doubt = 0.5 / float64(len(c.docs))
	c.rarity = zeroed(c.rarity, len(c.docs)+1)
	c.focused = zeroed(c.focused, len(c.vocab.entries))
	terms := c.terms // docs may point into arrays that c.terms has outgrown
	for i := range c.docs {
		d := &c.docs[i]
		d.terms, terms = terms[:len(d.terms)], terms[len(d.terms):]
		var square float32
		for j := range d.terms {
			t := &d.terms[j]
			n := c.vocab.entries[t.id].docs
			if c.rarity[n] == 0 {
				c.rarity[n] = float32(math.Log(1 + (float64(len(c.docs))+priorDocs)/(float64(n)+priorCount)))
			}
			t.weight = float32(math.Sqrt(float64(t.weight))) * c.rarity[n]
			if n == 1 && len(d.terms) >= longDoc && !d.foreign {
				t.weight *= c.rules.UnsharedWeight
			}
			square += float32(t.weight * t.weight)
			d.words += float64(t.word)
			d.subjects += t.subjects()
		}
		scale := float32(1 / math.Sqrt(float64(square)))
		for j := range d.terms {
			d.terms[j].weight *= scale
		}
	}
}

// span lists the docs in [from, to). The list is valid until the next call.
func (c *corpus) span(from, to int) []int32 {
	c.ids = c.ids[:0]
	for i := from; i < to; i++ {
		c.ids = append(c.ids, int32(i))
	}
	return c.ids
}

// zeroed returns n zero values, in s if they fit.
func zeroed[T any](s []T, n int) []T {
	s = slices.Grow(s[:0], n)[:n]
	clear(s)
	return s
}
