package merge

import (
	"math"
	"math/bits"
	"slices"
	"sync"

	"github.com/gavel/gavel/aggregate/internal/hashes"
)

// maxPooled is the most terms that a corpus may have held and still be reused. Larger ones would pin their memory.
const maxPooled = 1 << 14

// A term's rarity is smoothed by imagining priorDocs extra docs, of which priorCount have the term.
const (
	priorDocs  = 10
	priorCount = 4
)

// longDoc is the number of terms from which a doc counts as long. In a long doc, a term that no other doc has is
// more likely part of the judge's explanation than of its subject.
const longDoc = 32

// A doc (document) is one distinct finding, prepared for comparison. Items that are equal except for their judge share one doc.
type doc struct {
	title, detail, category string
	tool, rule              string
	advisories              advisories

	place    place
	item     int      // the first item with this text
	copies   int      // how many items have it
	judges   judgeSet // who raised it
	terms    []term   // of unit length, once weighed
	words    float64  // its length in topical words; weak words count as fractions
	subjects int      // how many of its title's words are not plain words
	foreign  bool     // whether it is mostly in a script for which there is no lexicon

	stance      testStance
	cachedClaim *claim

	leader int32 // the doc that represents its group
}

// A term is one stem, identifier or word pair in a doc.
type term struct {
	id           int32
	weight, word float32 // word is how much the term adds to doc.words
}

// subjects returns 1 if the term is a word that says what the title is about, and otherwise 0.
func (t term) subjects() int {
	if t.word > plainCredit {
		return 1
	}
	return 0
}

// A termUse says where a term of the corpus is used.
type termUse struct {
	docs int32 // how many docs have the term
	end  int32 // one past its latest position in corpus.terms
}

// judgeSet has a bit for each judge. Past 128 judges bits are shared, which only makes merging more cautious.
type judgeSet struct{ low, high uint64 }

func (s judgeSet) and(t judgeSet) judgeSet { return judgeSet{s.low & t.low, s.high & t.high} }
func (s judgeSet) or(t judgeSet) judgeSet  { return judgeSet{s.low | t.low, s.high | t.high} }
func (s judgeSet) count() int              { return bits.OnesCount64(s.low) + bits.OnesCount64(s.high) }

func (s judgeSet) shares(t judgeSet) bool { return s.and(t) != judgeSet{} }

func onlyJudge(n int) judgeSet { return judgeSet{1 << (n % 128), 1 << ((n + 64) % 128)} }

// A corpus holds the docs of one call, and buffers that later calls reuse.
type corpus struct {
	rules  Rules
	docs   []doc
	docOf  []int32 // by item
	terms  []term  // every doc's terms, end to end
	vocab  hashes.Table[termUse]
	seen   map[Item]int32
	judges map[string]int
	memo   memo
	// minChance is the cosine that any two docs may reach by chance. It is higher in a small corpus, where common words
	// cannot be told from rare ones.
	minChance float64

	linkage  linkage   // of the block that is being clustered
	selected []float32 // by term: its weight in the selected doc, or zero
	rarity   []float32 // by the number of docs that have a term; filled as needed
}

// corpora keeps buffers between calls. Without it a typical review takes about 50% longer (BenchmarkGroup/panel).
var corpora = sync.Pool{New: func() any {
	return &corpus{seen: map[Item]int32{}, judges: map[string]int{}}
}}

func newCorpus(rules Rules) *corpus {
	c := corpora.Get().(*corpus) //nolint:forcetypeassert // The pool holds nothing else.
	c.rules = rules
	return c
}

// release empties the corpus and returns it to the pool.
func (c *corpus) release() {
	if len(c.terms)+len(c.docOf) > maxPooled {
		return
	}
	clear(c.docs)
	clear(c.seen)
	clear(c.judges)
	c.vocab.Clear()
	c.docs = c.docs[:0]
	c.docOf = c.docOf[:0]
	c.terms = c.terms[:0]
	corpora.Put(c)
}

// add reads items into docs. Items of separate calls never share a doc.
func (c *corpus) add(items []Item) {
	clear(c.seen)
	for i, item := range items {
		judge := onlyJudge(c.judgeNumber(item.Judge))
		item.Judge = ""
		if !c.rules.Identity {
			item = Item{Title: item.Title, Detail: item.Detail, Category: item.Category, Path: item.Path, Line: item.Line}
		}
		id, ok := c.seen[item]
		if !ok {
			id = int32(len(c.docs))
			c.seen[item] = id
			c.addDoc(item, i)
		}
		c.docs[id].copies++
		c.docs[id].judges = c.docs[id].judges.or(judge)
		c.docOf = append(c.docOf, id)
	}
}

func (c *corpus) addDoc(item Item, index int) {
	d := doc{
		title: head(item.Title, maxTitle), detail: head(item.Detail, maxDetail), category: head(item.Category, maxLabel),
		tool: item.Tool, rule: item.Rule, place: placeOf(item), stance: stanceOf(item.Title),
		item: index, leader: int32(len(c.docs)),
	}
	if c.rules.Identity {
		d.advisories = item.Advisories()
	}
	c.read(&d)
	c.docs = append(c.docs, d)
}

func (c *corpus) judgeNumber(judge string) int {
	number, ok := c.judges[judge]
	if !ok {
		number = len(c.judges)
		c.judges[judge] = number
	}
	return number
}

// weigh scales each term by its rarity in this corpus, and each doc to unit length. Rarity is smoothed (see priorDocs),
// because in a small corpus the words that two findings share would otherwise look common and lose their weight.
func (c *corpus) weigh() {
	c.minChance = 0.5 / float64(len(c.docs))
	c.rarity = zeroed(c.rarity, len(c.docs)+1)
	c.selected = zeroed(c.selected, len(c.vocab.Values))
	terms := c.terms // A doc's terms may point into an array that c.terms has outgrown, so they are sliced again.
	for i := range c.docs {
		d := &c.docs[i]
		d.terms = terms[:len(d.terms)]
		terms = terms[len(d.terms):]
		var square float32
		for j := range d.terms {
			t := &d.terms[j]
			n := c.vocab.Values[t.id].docs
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

// span lists the numbers of the docs in [from, to).
func span(from, to int) []int32 {
	docs := make([]int32, to-from)
	for i := range docs {
		docs[i] = int32(from + i)
	}
	return docs
}

// zeroed returns n zero values, in s if they fit.
func zeroed[T any](s []T, n int) []T {
	s = slices.Grow(s[:0], n)[:n]
	clear(s)
	return s
}
