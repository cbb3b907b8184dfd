package merge

import (
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A finding makes its point early. Reading no further than this many bytes bounds the cost of every later step.
const (
	maxTitle  = 2048
	maxDetail = 768
	maxLabel  = 128
)

func head(text string, limit int) string { return text[:min(len(text), limit)] }

// Squared weights of terms, where a topical word at the start of a title has 1.
const (
	detailWeight     = 0.15 // details share much background, whatever their point
	categoryWeight   = 0.1
	identifierWeight = 2
	numberWeight     = 0.5
	synonymWeight    = 1.3 // a word of the thesaurus
	plainWeight      = 0.7
	pairWeight       = 0.2
	halfLife         = 60 // the number of words after which weights have halved
)

// How much a plain or common word counts as evidence. A topical word (one in neither list, and not a stop word) counts as 1.
const (
	plainCredit  = 0.25
	commonCredit = 0.3
)

// A reader turns the text of one doc into terms.
type reader struct {
	*corpus
	start    int32   // where the doc's terms begin
	weight   float32 // of the field being read
	credit   float32 // what a topical word in this field adds to doc.words
	position float32 // how many words of the field have been read
	previous uint64  // the word before, or zero at the start of a clause
	balance  int     // the number of words in other scripts, minus the number in ASCII
}

// read fills in d's terms from its text.
func (c *corpus) read(d *doc) {
	r := reader{corpus: c, start: int32(len(c.terms))}
	r.field(d.title, 1, 1)
	d.foreign = r.balance > 0
	r.field(d.detail, detailWeight, detailWeight)
	r.field(d.category, categoryWeight, 0)
	d.terms = c.terms[r.start:]
}

func (r *reader) field(text string, weight, credit float32) {
	text = norm.NFKC.String(text)
	r.weight = weight
	r.credit = credit
	r.position = 0
	r.previous = 0
	for text != "" {
		n := tokenLength(text)
		switch {
		case n < len(text) && classes[text[n]] == wide && (n == 0 || startsAccented(text[n:])):
			n = r.foreign(text)
		case n > 0:
			r.token(text[:n])
		default:
			n = 1
			if classes[text[0]] == pause {
				r.previous = 0
			}
		}
		text = text[n:]
	}
}

// token reads a word, a number or an identifier. An identifier counts as a whole and as its parts, so that maxRetries
// matches both max_retries and "retries".
func (r *reader) token(token string) {
	r.balance--
	if partLength(token) == len(token) && classes[token[0]] != joiner {
		r.part(token)
		return
	}
	var whole uint64
	parts := 0
	weight := r.weight
	r.weight *= r.rules.PartWeight
	for token != "" {
		n := partLength(token)
		if classes[token[0]] != joiner {
			whole = mix(whole, r.part(token[:n]))
			parts++
		}
		token = token[n:]
	}
	r.weight = weight
	if parts > 1 {
		r.emit(whole, identifierWeight, 0)
	}
}

// part reads a word or a number and returns its hash.
func (r *reader) part(part string) uint64 {
	m := r.memo.meaningOf(part)
	if m.weight != 0 {
		r.word(m.term, m.weight, m.credit)
	}
	return m.hash
}

// word emits a word, and the pair that it makes with the one before.
func (r *reader) word(hash uint64, weight, credit float32) {
	r.emit(hash, weight, credit)
	if r.previous != 0 {
		r.emit(mix(r.previous, hash), pairWeight*weight, 0)
	}
	r.previous = hash
	r.position++
}

// emit adds to the squared weight of a term. Early words count most: a problem comes before its consequences.
func (r *reader) emit(hash uint64, weight, credit float32) {
	weight = weight * r.weight * halfLife / (halfLife + r.position)
	id := r.vocab.Number(hash)
	use := &r.vocab.Values[id]
	if use.end > r.start {
		r.terms[use.end-1].weight += weight
		return
	}
	r.terms = append(r.terms, term{id, weight, credit * r.credit})
	use.docs++
	use.end = int32(len(r.terms))
}

// foreign reads a word with letters beyond ASCII, or else skips one character, and returns the bytes taken. Such words
// are stemmed by keeping their first letters.
func (r *reader) foreign(text string) int {
	first, size := utf8.DecodeRuneInString(text)
	if unspaced(first) {
		return r.characters(text)
	}
	var hash uint64
	letters := 0
	end := len(text)
	for i, c := range text {
		if unspaced(c) || !isWordCharacter(c) {
			end = i
			break
		}
		if !unicode.Is(unicode.Mn, c) {
			letters++
			if letters <= foreignStem {
				hash = mix(hash, uint64(unicode.ToLower(c)))
			}
		}
	}
	if letters > 2 {
		r.word(hash, 1, 1)
	} else if letters > 0 { // most likely a particle
		r.word(hash, plainWeight, plainCredit)
	}
	r.balance += min(letters, 1)
	return max(end, size)
}

// characters reads a run of a script without spaces, and returns the bytes taken. Characters and their pairs
// stand in for words.
func (r *reader) characters(text string) int {
	for i, c := range text {
		if !unspaced(c) {
			return i
		}
		r.word(mix(0, uint64(c)), 0.5, 0.5)
		r.balance++
	}
	return len(text)
}
