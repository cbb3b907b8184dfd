// Package hashes has a table for keys that are hashes of words. Looking words up is most of what the merger and the
// panel do, and a Go map would hash each key again (see BenchmarkReview in package panel).
package hashes

const (
	minSlots = 1 << 9
	// Spread is 2^64 divided by the golden ratio, the usual multiplier for spreading bits.
	Spread = 0x9e3779b97f4a7c15
)

// Table numbers hashes in order of appearance, and keeps a value for each. The zero Table is empty.
type Table[T any] struct {
	// Values are in the order in which their hashes were added.
	Values []T
	hashes []uint64
	slots  []int32 // Each is a hash's number plus one, or zero. At most a quarter are in use.
}

// Get returns the value of a hash, or the zero T.
func (t *Table[T]) Get(hash uint64) (value T) {
	if len(t.slots) == 0 {
		return value
	}
	if n := *t.slot(hash); n != 0 {
		return t.Values[n-1]
	}
	return value
}

// Number returns the index of a hash in Values. A new hash is added with the zero T.
func (t *Table[T]) Number(hash uint64) int32 {
	if 4*len(t.hashes) >= len(t.slots) {
		t.grow()
	}
	slot := t.slot(hash)
	if *slot == 0 {
		t.hashes = append(t.hashes, hash)
		t.Values = append(t.Values, *new(T))
		*slot = int32(len(t.hashes))
	}
	return *slot - 1
}

// At is like Number, but returns the value's address, which is valid until another hash is added.
func (t *Table[T]) At(hash uint64) *T {
	n := t.Number(hash)
	return &t.Values[n]
}

// Clear empties the table and keeps its memory.
func (t *Table[T]) Clear() {
	t.slots = t.slots[:min(len(t.slots), minSlots)]
	clear(t.slots)
	t.hashes = t.hashes[:0]
	t.Values = t.Values[:0]
}

func (t *Table[T]) grow() {
	size := max(minSlots, 2*len(t.slots))
	t.slots = append(t.slots[:0], make([]int32, size)...)
	for n, hash := range t.hashes {
		*t.slot(hash) = int32(n + 1)
	}
}

// slot finds where a hash is, or would go.
func (t *Table[T]) slot(hash uint64) *int32 {
	mask := uint64(len(t.slots) - 1)
	for i := (hash ^ hash>>32) * Spread >> 32; ; i++ {
		if slot := &t.slots[i&mask]; *slot == 0 || t.hashes[*slot-1] == hash {
			return slot
		}
	}
}
