// Package scratch keeps on disk what a long job would otherwise pile up in
// memory. A short job never touches the disk.
package scratch

import (
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
)

const tailBytes = 1 << 20

// File is an append-only file. The zero value is empty, and it is safe for concurrent use.
type File struct {
	mu      sync.RWMutex
	disk    *os.File
	flushed int64
	tail    []byte
}

// Append adds the parts and returns where they start.
func (f *File) Append(parts ...[]byte) (offset int64, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	offset = f.flushed + int64(len(f.tail))
	for _, part := range parts {
		f.tail = append(f.tail, part...)
	}
	if len(f.tail) < tailBytes {
		return offset, nil
	}
	if err := f.flush(); err != nil {
		return 0, fmt.Errorf("cannot write a temporary file: %w; set TMPDIR to a folder with room", err)
	}
	return offset, nil
}

// Write implements io.Writer.
func (f *File) Write(p []byte) (int, error) {
	if _, err := f.Append(p); err != nil {
		return 0, err
	}
	return len(p), nil
}

func (f *File) flush() (err error) {
	if f.disk == nil {
		if f.disk, err = os.CreateTemp("", "gavel-audit-"); err != nil {
			return err
		}
		// Unlink it now, where the system allows that, so that even a killed process leaves no file behind.
		_ = os.Remove(f.disk.Name())
	}
	if _, err := f.disk.WriteAt(f.tail, f.flushed); err != nil {
		return err
	}
	f.flushed += int64(len(f.tail))
	f.tail = f.tail[:0]
	return nil
}

// Size is how many bytes have been appended.
func (f *File) Size() int64 {
	f.mu.RLock()
	defer f.mu.RUnlock()
	return f.flushed + int64(len(f.tail))
}

// ReadAt implements io.ReaderAt.
func (f *File) ReadAt(p []byte, offset int64) (n int, err error) {
	f.mu.RLock()
	defer f.mu.RUnlock()
	if offset < f.flushed {
		if n, err = f.disk.ReadAt(p[:min(int64(len(p)), f.flushed-offset)], offset); err != nil {
			return n, err
		}
	}
	if start := offset + int64(n) - f.flushed; start >= 0 && start < int64(len(f.tail)) {
		n += copy(p[n:], f.tail[start:])
	}
	if n < len(p) {
		return n, io.EOF
	}
	return n, nil
}

// Close removes what is on disk.
func (f *File) Close() error {
	if f.disk == nil {
		return nil
	}
	err := f.disk.Close()
	if gone := os.Remove(f.disk.Name()); !errors.Is(gone, os.ErrNotExist) {
		err = errors.Join(err, gone)
	}
	return err
}
