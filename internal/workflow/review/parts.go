package review

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gavel/gavel/internal/ingest/diff"
	"github.com/gavel/gavel/internal/lib/jsondoc"
)

const legend = "Each line has its number in the new version, then + if the change adds it or - if it removes it. " +
	"Unmarked lines are context. Place each finding at the changed line that causes it, since findings elsewhere are set aside."

// part is the code for one prompt: whole files, or pieces of a file that is too large for one.
type part []string

// split divides the files into parts of at most limit bytes. No line is lost.
func split(listings []diff.Listing, limit int) (parts []part) {
	room := 0
	for _, l := range listings {
		for _, piece := range pieces(l, limit) {
			if len(piece) > room {
				parts = append(parts, nil)
				room = limit
			}
			parts[len(parts)-1] = append(parts[len(parts)-1], piece)
			room -= len(piece)
		}
	}
	return parts
}

// pieces cuts a file between lines, and cuts a line only if it is too long by itself. Each piece starts with the heading.
func pieces(l diff.Listing, limit int) (texts []string) {
	room := max(limit-len(l.Heading), limit/2)
	var piece strings.Builder
	flush := func() {
		texts = append(texts, l.Heading+piece.String())
		piece.Reset()
	}
	for _, line := range l.Lines {
		if piece.Len() > 0 && piece.Len()+len(line) > room {
			flush()
		}
		for len(line) > room {
			cut := room
			for !utf8.RuneStart(line[cut]) {
				cut--
			}
			piece.WriteString(line[:cut])
			flush()
			line = line[cut:]
		}
		piece.WriteString(line)
	}
	flush()
	return texts
}

// ordered gives each seat its own order of files, because a model attends most to what it reads first and last.
func (p part) ordered(seat int) part {
	files := slices.Clone(p)
	switch seat {
	case 0:
	case 1:
		slices.Reverse(files)
	default:
		shuffler := rand.New(rand.NewPCG(uint64(seat), 0)) //nolint:gosec // The order must repeat from run to run.
		shuffler.Shuffle(len(files), func(i, j int) { files[i], files[j] = files[j], files[i] })
	}
	return files
}

// contexts returns the context of each of a seat's prompts.
func contexts(parts []part, guidelines string, seat int) (all []json.RawMessage) {
	for i, p := range parts {
		about := legend
		if len(parts) > 1 {
			about += fmt.Sprintf(" This is part %d of %d. The other parts are judged separately, so do not report them as missing.", i+1, len(parts))
		}
		context := jsondoc.Object().SetText("about", about).SetText("change", strings.Join(p.ordered(seat), "\n"))
		if guidelines != "" {
			context = context.SetText("project_conventions", guidelines)
		}
		all = append(all, context.JSON())
	}
	return all
}
