package evallog

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/klauspost/compress/zstd"
)

// ZipMark is how a .eval file starts.
const ZipMark = "PK\x03\x04"

// The limits of an archive once it is unpacked. One entry is in memory at a time.
const (
	maxEntryBytes   = 256 << 20
	maxArchiveBytes = 2 << 30
	// maxKeptBytes is for the ids and scores of all the samples, which stay in memory.
	maxKeptBytes = 256 << 20
)

// ReadArchive returns the items of an Inspect log in the .eval format.
func ReadArchive(data []byte) ([]Item, error) {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, fmt.Errorf("the zip archive is damaged or cut short (%w); copy it again", err)
	}
	archive.RegisterDecompressor(zstd.ZipMethodWinZip, zstd.ZipDecompressor())
	// Inspect replaces an entry by appending one of the same name.
	latest := map[string]*zip.File{}
	var total uint64
	for _, entry := range archive.File {
		latest[entry.Name] = entry
		total += entry.UncompressedSize64
		// The zip reader fails on an entry that is longer than its stated size.
		if entry.UncompressedSize64 > maxEntryBytes || total > maxArchiveBytes {
			return nil, errors.New("unpacked, the archive is over the limit of 2 GiB, or of 256 MiB for one entry; split the evaluation")
		}
	}
	var log inspectLog
	switch {
	case latest["header.json"] != nil:
		err = readEntry(latest["header.json"], &log.inspectHeader)
	case latest["_journal/start.json"] == nil:
		err = errors.New("this zip archive is not an Inspect log; unpack it, or if it is a spreadsheet save it as CSV")
	}
	if err != nil {
		return nil, err
	}
	kept := 0
	for _, entry := range archive.File {
		if latest[entry.Name] != entry || !strings.HasPrefix(entry.Name, "samples/") || !strings.HasSuffix(entry.Name, ".json") {
			continue
		}
		var s sample
		if err := readEntry(entry, &s); err != nil {
			return nil, err
		}
		kept += s.shorten()
		if kept > maxKeptBytes {
			return nil, errors.New("the samples' ids and scores are over the limit of 256 MiB; split the evaluation")
		}
		log.Samples = append(log.Samples, s)
	}
	return log.items()
}

// shorten cuts a sample's texts to the length that a vote keeps, and returns their total size in bytes.
func (s *sample) shorten() int {
	size := len(s.ID)
	if s.Error != nil {
		s.Error.Message = brief(s.Error.Message)
		size += len(s.Error.Message)
	}
	for scorer, score := range s.Scores {
		size += len(scorer)
		if score != nil {
			score.Explanation = brief(score.Explanation)
			size += len(score.Value) + len(score.Explanation) + len(score.Reason)
		}
	}
	return size
}

func readEntry(entry *zip.File, into any) error {
	data, err := unpack(entry)
	if err == nil {
		err = unmarshal(WithoutNaN(data), into)
	}
	if errors.Is(err, errTooManyScores) {
		return errTooManyScores
	}
	if err != nil {
		return fmt.Errorf("cannot read %.80q in the archive (%w); copy the log again, or try `inspect log convert --to json`", entry.Name, err)
	}
	return nil
}

func unpack(entry *zip.File) ([]byte, error) {
	in, err := entry.Open()
	if err != nil {
		return nil, err
	}
	defer func() { _ = in.Close() }()
	return io.ReadAll(in)
}

// WithoutNaN puts null in place of NaN and Infinity, which Python writes though JSON does not have them.
func WithoutNaN(data []byte) []byte {
	clean := make([]byte, 0, len(data))
	inString := false
	for i := 0; i < len(data); i++ {
		switch c := data[i]; {
		case inString && c == '\\' && i+1 < len(data):
			clean = append(clean, c)
			i++
		case c == '"':
			inString = !inString
		case !inString && constantAt(data[i:]) > 0:
			clean = append(clean, "null"...)
			i += constantAt(data[i:]) - 1
			continue
		}
		clean = append(clean, data[i])
	}
	return clean
}

// constantAt returns the length of the constant that the text starts with, or 0.
func constantAt(text []byte) int {
	for _, constant := range []string{"NaN", "Infinity", "-Infinity"} {
		if len(text) >= len(constant) && string(text[:len(constant)]) == constant {
			return len(constant)
		}
	}
	return 0
}
