package merge

// A vocabulary numbers the hashes of terms in order of appearance.
type vocabulary struct {
	ids     map[uint64]int32
	entries []entry // by number
}

type entry struct {
	docs int32 // how many docs have the term
	last int32 // its latest position in corpus.terms, or -1
}

// id returns the number of the term with this hash, adding it if it is new.
func (v *vocabulary) id(hash uint64) int32 {
	id, ok := v.ids[hash]
	if !ok {
		id = int32(len(v.entries))
		v.ids[hash] = id
		v.entries = append(v.entries, entry{last: -1})
	}
	return id
}

// mix extends a hash with a value. The order matters.
func mix(hash, value uint64) uint64 {
	const golden = 0x9e3779b97f4a7c15 // 2^64 divided by the golden ratio, the usual multiplier for spreading bits
	hash = (hash + 1) * golden
	return (hash ^ hash>>29) + value
}
