package merge

// A meaning is the term that a word or a number adds to a doc.
type meaning struct {
	hash           uint64  // of the word itself, for when it is part of an identifier
	term           uint64  // the hash that it shares with its synonyms
	weight, credit float32 // the weight of a stop word is zero
}

func meaningOf(part string) meaning {
	if classes[part[0]] == digit {
		var hash uint64
		for i := range len(part) {
			hash = mix(hash, uint64(part[i]))
		}
		return meaning{hash, hash, numberWeight, numberWeight}
	}
	if stops.Get(pack(part)) {
		return meaning{hash: pack(part)}
	}
	hash := stem(part)
	switch s := senses.Get(hash); {
	case s.synonym != 0:
		return meaning{hash, s.synonym, synonymWeight, 1}
	case s.credit != 0:
		return meaning{hash, hash, plainWeight, s.credit}
	default:
		return meaning{hash, hash, 1, 1}
	}
}

// A memo caches the meanings of recently read words. A few thousand words make up most of any text, so it saves most of
// the stemming: about 5% of BenchmarkReview in package panel. It changes no result.
type memo [1 << memoBits]struct {
	spelling spelling
	meaning  meaning
}

const memoBits = 11

// A spelling is a word of at most 16 bytes, packed into two integers.
type spelling struct{ high, low uint64 }

func (m *memo) meaningOf(part string) meaning {
	const longest = 16
	if len(part) > longest {
		return meaningOf(part)
	}
	var s spelling
	for i := range len(part) {
		s = spelling{s.high<<8 | s.low>>56, s.low<<8 | uint64(part[i])}
	}
	known := &m[mix(s.high+s.low, 0)>>(64-memoBits)]
	if known.spelling != s {
		known.spelling = s
		known.meaning = meaningOf(part)
	}
	return known.meaning
}
