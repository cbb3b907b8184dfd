package importer

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"regexp"
	"runtime"
	"strings"
	"unicode/utf8"

	"github.com/gavel/gavel/internal/lib/textfile"
)

// MaxFileBytes is the limit for one input file.
const MaxFileBytes = 256 << 20

// Stdin is the path that stands for standard input.
const Stdin = "-"

const stdinName = "standard input"

var (
	errTooLarge = errors.New("the file is larger than 256 MiB, which is the limit; split it")
	errEmpty    = errors.New("there is nothing in it; check the step that writes it, or leave it out")
)

// disk is an fs.FS for the local file system. Unlike os.DirFS, it takes any path that the user can type.
type disk struct{}

func (disk) Open(name string) (fs.File, error) { return os.Open(name) }

// Stat keeps fs.Stat from opening the file, which would use up a named pipe.
func (disk) Stat(name string) (fs.FileInfo, error) { return os.Stat(name) }

func (o Options) files() fs.FS {
	if o.FS == nil {
		return disk{}
	}
	return o.FS
}

func placeOf(name string) Place {
	if name == Stdin {
		return Place{File: stdinName}
	}
	return Place{File: name}
}

// stem is the file's name without folder and extension. A pipe has none.
func (p Place) stem() string {
	if p.File == stdinName || strings.HasPrefix(p.File, "/dev/") {
		return ""
	}
	name := path.Base(p.File)
	return strings.TrimSuffix(name, path.Ext(name))
}

// withFile calls read with a file's text.
func (o Options) withFile(name string, read func(*bufio.Reader, Place) error) error {
	place := placeOf(name)
	if name == Stdin && o.Stdin != nil {
		return read(decode(o.Stdin), place)
	}
	file, err := o.files().Open(name)
	if err != nil {
		return place.failed(err)
	}
	defer func() { _ = file.Close() }()
	if info, err := file.Stat(); err == nil && info.Size() > MaxFileBytes {
		return place.failed(errTooLarge)
	}
	return read(decode(file), place)
}

// failed reports an error of the file system without naming the file twice.
func (p Place) failed(err error) error {
	if inPath, ok := errors.AsType[*fs.PathError](err); ok {
		err = inPath.Err
	}
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s: %w; check the path, and that the step which writes it has run", p.File, err)
	}
	return fmt.Errorf("%s: %w", p.File, err)
}

// Text returns a text file's content, whichever way it was saved, with "\n" for line ends and no blanks before them.
func (o Options) Text(name string) (text string, err error) {
	err = o.withFile(name, func(in *bufio.Reader, place Place) (err error) {
		text, err = readText(in, place)
		return err
	})
	return strings.TrimSpace(trailingBlanks.ReplaceAllString(text, "\n")), err
}

var trailingBlanks = regexp.MustCompile(`[ \t]+\n`)

// decode returns a reader of a file's text, or of a zip archive's raw bytes. The reader fails after MaxFileBytes.
func decode(raw io.Reader) *bufio.Reader {
	in := bufio.NewReader(&limited{in: raw, left: MaxFileBytes})
	if isZip(in) {
		return in
	}
	head, _ := in.Peek(4) // the next read gets the same error
	return bufio.NewReader(textfile.NewReader(io.MultiReader(strings.NewReader(missingMark(head)), in)))
}

// missingMark returns the byte order mark that UTF-16 text lacks, or "". It recognises such text by the zeros in its first two characters.
func missingMark(head []byte) string {
	switch {
	case len(head) < 4:
	case head[0] != 0 && head[1] == 0 && head[2] != 0 && head[3] == 0:
		return "\xff\xfe"
	case head[0] == 0 && head[1] != 0 && head[2] == 0 && head[3] != 0:
		return "\xfe\xff"
	}
	return ""
}

// limited fails once it has read too much. After any error, it gives that error to every later read.
type limited struct {
	in   io.Reader
	left int
	err  error
}

func (l *limited) Read(into []byte) (n int, err error) {
	if l.err == nil {
		n, l.err = l.in.Read(into)
		l.left -= n
	}
	if l.left < 0 {
		return 0, errTooLarge
	}
	return n, l.err
}

// colourCode matches the codes that a judge's program prints if it thinks that it writes to a terminal.
var colourCode = regexp.MustCompile(`\x1b\[[\d;]*[mK]`)

// readText cleans the text a chunk of whole lines at a time, so that a large file is in memory at most twice.
func readText(in io.Reader, place Place) (string, error) {
	const chunkBytes = 1 << 20
	var chunks []string
	var pending bytes.Buffer
	var notText error
	next := place.at(1)
	for ended := false; !ended; {
		start := pending.Len()
		_, err := io.CopyN(&pending, in, chunkBytes)
		ended = errors.Is(err, io.EOF)
		if err != nil && !ended {
			return "", place.failed(err)
		}
		size := pending.Len()
		if !ended {
			// A CR at the very end may be the start of a longer line end.
			last := bytes.LastIndexAny(bytes.TrimRight(pending.Bytes()[start:], "\r"), "\r\n")
			if last < 0 {
				continue
			}
			size = start + last + 1
		}
		lines := cleanLines(pending.Next(size))
		notText = cmp.Or(notText, checkText(lines, next))
		next.Line += bytes.Count(lines, []byte("\n"))
		chunks = append(chunks, string(lines))
	}
	text := strings.Join(chunks, "")
	if len(text) > MaxFileBytes/4 {
		// Collect the chunks now. The last collection probably counted both them and the joined text, and set the heap's target too high.
		runtime.GC()
	}
	return text, notText
}

// lineEnds turns every line end into LF. CR CR LF appears when a Windows program writes CRLF in text mode.
var lineEnds = strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n")

func cleanLines(lines []byte) []byte {
	if bytes.IndexByte(lines, '\r') >= 0 {
		lines = []byte(lineEnds.Replace(string(lines)))
	}
	if bytes.IndexByte(lines, '\x1b') >= 0 {
		lines = colourCode.ReplaceAll(lines, nil)
	}
	return lines
}

// checkText refuses data that is not UTF-8 text. place is where the data starts.
func checkText(data []byte, place Place) error {
	if utf8.Valid(data) && bytes.IndexByte(data, 0) < 0 {
		return nil
	}
	for line := range bytes.Lines(data) {
		if !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
			break
		}
		place.Line++
	}
	return place.Errorf("this is not UTF-8 text; save the file as UTF-8, or as UTF-16 with a byte order mark")
}
