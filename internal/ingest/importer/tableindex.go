package importer

import (
	"errors"
	"hash/maphash"
	"iter"
	"slices"
	"sort"
	"strings"
)

// tableIndex finds an item's rows in vote tables. A review takes many times the memory of its rows,
// so the tables stay as text, and a review is built only when its turn comes.
//
// It indexes runs. A run is a sequence of adjacent rows about one item.
type tableIndex struct {
	tables []*indexedTable
	// size is the total length of the tables' text. A position is a byte offset into that text, as if the tables were joined.
	size int
	seed maphash.Seed
	// buckets hold one number per run, with part of its item's hash in the high bits and its position in the low
	// bits. There are many buckets, so that growing one copies little.
	buckets [256][]uint64
}

const (
	positionBits = 36
	positionMask = 1<<positionBits - 1
	// lineStride is how many bytes apart the entries of indexedTable.lines are.
	lineStride = 1 << 10
)

// indexedTable is a vote table whose rows have been checked.
type indexedTable struct {
	*table
	// start is the position of the table's first byte.
	start int
	// heldBefore is the number of reviews that were held when the table was read.
	heldBefore int
	// broken says that the table has a faulty row. The rows below that one are not indexed.
	broken bool
	// waiting has one bit per byte of the table. A bit is set at the start of each run that is not yet part of a review.
	waiting []byte
	// lines has the line number at every multiple of lineStride.
	lines []int
}

// run is the table and offset at which a run starts.
type run struct {
	table  *indexedTable
	offset int
}

func newTableIndex() *tableIndex { return &tableIndex{seed: maphash.MakeSeed()} }

func (x *tableIndex) addTable(t *table, heldBefore int) *indexedTable {
	text := t.body.text
	added := &indexedTable{table: t, start: x.size, heldBefore: heldBefore, waiting: make([]byte, len(text)/8+1)}
	line := t.body.place.Line
	for offset := 0; offset < len(text); offset += lineStride {
		added.lines = append(added.lines, line)
		line += strings.Count(text[offset:min(offset+lineStride, len(text))], "\n")
	}
	x.tables = append(x.tables, added)
	x.size += len(text)
	return added
}

func (x *tableIndex) hash(item string) (bucket byte, prefix uint64) {
	sum := maphash.String(x.seed, item)
	return byte(sum), sum &^ positionMask
}

func (x *tableIndex) addRun(item string, r run) {
	bucket, prefix := x.hash(item)
	x.buckets[bucket] = append(x.buckets[bucket], prefix|uint64(r.table.start+r.offset))
	r.table.waiting[r.offset/8] |= 1 << (r.offset % 8)
}

// sort must be called after the last addRun and before the first take.
func (x *tableIndex) sort() {
	for _, bucket := range x.buckets {
		slices.Sort(bucket)
	}
}

// take yields every vote on the same item as the run first, in order, each with its table. It marks all of that
// item's runs as taken, even if the caller stops early.
func (x *tableIndex) take(first run) iter.Seq2[Vote, *indexedTable] {
	return func(yield func(Vote, *indexedTable) bool) {
		item := ""
		going := true
		read := func(r run) {
			item = r.take(item, func(vote Vote) {
				if going {
					going = yield(vote, r.table)
				}
			})
		}
		read(first)
		bucket, prefix := x.hash(item)
		i, _ := slices.BinarySearch(x.buckets[bucket], prefix|uint64(first.table.start+first.offset))
		for _, entry := range x.buckets[bucket][i+1:] {
			if entry&^positionMask != prefix {
				break
			}
			read(x.runAt(int(entry & positionMask)))
		}
	}
}

func (x *tableIndex) runAt(position int) run {
	i := sort.Search(len(x.tables), func(i int) bool { return x.tables[i].start > position })
	t := x.tables[i-1]
	return run{t, position - t.start}
}

// waitingRuns yields each run that is still waiting when its turn comes.
func (t *indexedTable) waitingRuns(yield func(run) bool) {
	for offset := range len(t.body.text) {
		if t.waiting[offset/8]&(1<<(offset%8)) != 0 && !yield(run{t, offset}) {
			return
		}
	}
}

var errEndOfRun = errors.New("the run has ended")

// take reads the run's votes, unless it is about another item than item, which can happen when two hashes
// collide. An empty item matches any run. It returns the item.
func (r run) take(item string, add func(Vote)) string {
	t := r.table
	stride := r.offset / lineStride
	line := t.lines[stride] + strings.Count(t.body.text[stride*lineStride:r.offset], "\n")
	rest := *t.table
	rest.body = block{t.body.text[r.offset:], t.body.place.at(line)}
	// A faulty row ends the run too. It was reported when the table was indexed.
	_ = rest.each(nil, func(row row) error {
		if item == "" {
			item = row.get(columnItem)
		}
		if row.get(columnItem) != item {
			return errEndOfRun
		}
		return t.rowVotes(row, func(vote Vote) {
			t.waiting[r.offset/8] &^= 1 << (r.offset % 8)
			add(vote)
		})
	})
	return item
}
