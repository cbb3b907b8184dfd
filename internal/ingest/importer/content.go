package importer

import (
	"bufio"
	"errors"
	"iter"
	"regexp"
	"strings"
)

// errUnknown marks content that is none of the formats, as opposed to a format with a mistake in it.
var errUnknown = errors.New("gavel does not recognise this")

// content is what a file holds once its wrapping is off. One field is set.
type content struct {
	objects  iter.Seq2[object, error]
	markdown *block
	table    *block
}

// block is a part of a file, and where it starts.
type block struct {
	text  string
	place Place
}

func (b block) objects() iter.Seq2[object, error] {
	return objects(bufio.NewReader(strings.NewReader(b.text)), b.place)
}

var jsonLine = regexp.MustCompile(`(?m)(?:^|: )[ \t]*((?:\[\s*)?\{\s*")`)

// sniff tells JSON, which is left to stream, from Markdown and tables.
func sniff(in *bufio.Reader, place Place) (content, error) {
	if startsAsJSON(in) {
		return content{objects: objects(in, place.at(1))}, nil
	}
	text, err := readText(in, place)
	if err != nil {
		return content{}, err
	}
	if strings.TrimSpace(text) == "" {
		return content{}, place.Errorf("%w", errEmpty)
	}
	whole := block{text, place.at(1)}
	if isTable(whole) {
		return content{table: &whole}, nil
	}
	if hasVerdictLabel(text) {
		return content{markdown: &whole}, nil
	}
	if found, ok := sniffFenced(fencedBlocks(whole)); ok {
		return found, nil
	}
	if at := jsonLine.FindStringSubmatchIndex(text); at != nil {
		return content{objects: block{text[at[2]:], place.at(1 + strings.Count(text[:at[2]], "\n"))}.objects()}, nil
	}
	return content{}, place.Errorf("%w text: it has no JSON object, no **Verdict:** line and no header row with the columns item, judge and vote; `gavel decide --help` lists the formats", errUnknown)
}

// isTable goes by what stands above the header, because a cell may quote a judge's Markdown, and that may hold a table.
func isTable(whole block) bool {
	t, ok := findHeader(whole)
	if !ok {
		return false
	}
	above := block{text: whole.text[:len(whole.text)-len(t.body.text)]}
	if len(fencedBlocks(above)) > 0 {
		return false
	}
	if t.has(columnJudge) {
		return !hasVerdictLabel(above.text)
	}
	return !hasVerdictLabel(whole.text)
}

// sniffFenced finds a file that was pasted into code fences, with prose around them.
func sniffFenced(blocks []block) (content, bool) {
	var inJSON []block
	for _, b := range blocks {
		if startsAsJSON(bufio.NewReader(strings.NewReader(b.text))) {
			inJSON = append(inJSON, b)
		} else if hasVerdictLabel(b.text) {
			return content{markdown: &b}, true
		} else if _, ok := findHeader(b); ok {
			return content{table: &b}, true
		}
	}
	return content{objects: func(yield func(object, error) bool) {
		for _, b := range inJSON {
			for o, err := range b.objects() {
				if !yield(o, err) {
					return
				}
			}
		}
	}}, len(inJSON) > 0
}

// fence is the marker of the code fence that a line is in, or empty.
type fence string

// cross takes the next line, and reports whether it is code or one of the fences around code.
func (f *fence) cross(line string) bool {
	line = strings.TrimSpace(line)
	if line == "" || line[0] != '`' && line[0] != '~' {
		return *f != ""
	}
	info := strings.TrimLeft(line, line[:1])
	marker := line[:len(line)-len(info)]
	switch {
	case *f != "":
		if info == "" && strings.HasPrefix(marker, string(*f)) {
			*f = ""
		}
		return true
	case len(marker) >= 3 && !strings.Contains(info, "`"):
		*f = fence(marker)
	}
	return *f != ""
}

// fencedBlocks returns what is between fences. The last may be left open.
func fencedBlocks(whole block) []block {
	var blocks []block
	var open fence
	offset, start, place := 0, 0, whole.place
	for line := range strings.Lines(whole.text) {
		was := open
		open.cross(line)
		place.Line++
		if was == "" && open != "" {
			start = offset + len(line)
			blocks = append(blocks, block{whole.text[start:], place})
		} else if was != "" && open == "" {
			blocks[len(blocks)-1].text = whole.text[start:offset]
		}
		offset += len(line)
	}
	return blocks
}

// onlyObject returns the one JSON object that a file must hold. Prose after it is ignored.
func onlyObject(in *bufio.Reader, place Place, want string) (object, error) {
	c, err := sniff(in, place)
	if err != nil && !errors.Is(err, errUnknown) {
		return object{}, err
	}
	var only object
	if c.objects != nil {
		for o, err := range c.objects {
			switch {
			case errors.Is(err, errStray) && only.Node != nil:
			case err != nil:
				return object{}, err
			case only.Node != nil:
				return object{}, o.place.Errorf("this is a second JSON object; give only %s", want)
			default:
				only = o
			}
		}
	}
	if only.Node == nil {
		return only, place.Errorf("there is no JSON object in it; give %s", want)
	}
	return only, nil
}

// object returns the one JSON object in a file.
func (o Options) object(name, want string) (only object, err error) {
	err = o.withFile(name, func(in *bufio.Reader, place Place) (err error) {
		only, err = onlyObject(in, place, want)
		return err
	})
	return only, err
}
