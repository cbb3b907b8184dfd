package scratch

import (
	"bufio"
	"encoding/binary"
	"errors"
	"hash/maphash"
	"io"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

const (
	buckets = 1 << 19
	// A record has the offset of the previous record in its bucket, the lengths of its key and value, and then the key and the value.
	headBytes = 16
)

// Table maps strings to values, which it keeps as JSON. It takes 8 MiB of memory
// however many it holds. The zero value is empty, and it is safe for concurrent use.
type Table[V any] struct {
	file File

	mu      sync.Mutex
	seed    maphash.Seed
	buckets []bucket
}

type bucket struct {
	// latest is 1 more than the offset of the newest record.
	latest int64
	// filter has two bits set for each key, so that most absent keys cost no read.
	filter uint64
}

// bucket returns a key's bucket and its two filter bits. The caller must hold t.mu.
func (t *Table[V]) bucket(key string) (b *bucket, bits uint64) {
	if t.buckets == nil {
		t.seed = maphash.MakeSeed()
		t.buckets = make([]bucket, buckets)
	}
	hash := maphash.String(t.seed, key)
	return &t.buckets[hash%buckets], 1<<(hash>>58) | 1<<(hash>>52&63)
}

// Put sets a key's value.
func (t *Table[V]) Put(key string, value *V) error {
	body, err := json.Marshal(value, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	b, bits := t.bucket(key)
	head := binary.BigEndian.AppendUint64(make([]byte, 0, headBytes+len(key)), uint64(b.latest))
	head = binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(head, uint32(len(key))), uint32(len(body)))
	offset, err := t.file.Append(append(head, key...), body)
	if err == nil {
		b.latest = offset + 1
		b.filter |= bits
	}
	return err
}

// Get returns a key's value, or nil.
func (t *Table[V]) Get(key string) (*V, error) {
	offset, size, err := t.find(key)
	if err != nil || size == 0 {
		return nil, err
	}
	body := make([]byte, size)
	if _, err := t.file.ReadAt(body, offset); err != nil {
		return nil, err
	}
	value := new(V)
	return value, json.Unmarshal(body, value)
}

// find returns where a key's latest value is. Its size is 0 if there is none.
func (t *Table[V]) find(key string) (offset, size int64, err error) {
	if t.file.Size() == 0 {
		return 0, 0, nil
	}
	t.mu.Lock()
	b, bits := t.bucket(key)
	next := b.latest
	present := b.filter&bits == bits
	t.mu.Unlock()
	if !present {
		return 0, 0, nil
	}
	for record := make([]byte, headBytes+len(key)); next != 0; {
		// The last record may be shorter than this key.
		if n, err := t.file.ReadAt(record, next-1); n < headBytes || err != nil && !errors.Is(err, io.EOF) {
			return 0, 0, err
		}
		previous, keySize, size := readHead(record)
		if keySize == int64(len(key)) && string(record[headBytes:]) == key {
			return next - 1 + headBytes + keySize, size, nil
		}
		next = previous
	}
	return 0, 0, nil
}

func readHead(head []byte) (previous, keySize, valueSize int64) {
	return int64(binary.BigEndian.Uint64(head)), int64(binary.BigEndian.Uint32(head[8:])), int64(binary.BigEndian.Uint32(head[12:]))
}

// Each visits the values in the order in which they were last put. It leaves out those put meanwhile.
func (t *Table[V]) Each(visit func(*V) error) error {
	end := t.file.Size()
	records := bufio.NewReaderSize(io.NewSectionReader(&t.file, 0, end), 64<<10)
	for offset, head := int64(0), make([]byte, headBytes); offset < end; {
		if _, err := io.ReadFull(records, head); err != nil {
			return err
		}
		_, keySize, size := readHead(head)
		record := make([]byte, keySize+size)
		if _, err := io.ReadFull(records, record); err != nil {
			return err
		}
		offset += headBytes + keySize + size
		latest, _, err := t.find(string(record[:keySize]))
		if err != nil {
			return err
		}
		if latest != offset-size {
			continue
		}
		value := new(V)
		if err := json.Unmarshal(record[keySize:], value); err != nil {
			return err
		}
		if err := visit(value); err != nil {
			return err
		}
	}
	return nil
}

// Close removes what is on disk.
func (t *Table[V]) Close() error { return t.file.Close() }
