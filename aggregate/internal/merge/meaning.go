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
	if stops[pack(part)] {
		return meaning{hash: pack(part)}
	}
	hash := stem(part)
	switch s := senses[hash]; {
	case s.synonym != 0:
		return meaning{hash, s.synonym, synonymWeight, 1}
	case s.credit != 0:
		return meaning{hash, hash, plainWeight, s.credit}
	default:
		return meaning{hash, hash, 1, 1}
	}
}
