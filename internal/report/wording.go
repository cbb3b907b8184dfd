package report

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/gavel/gavel/internal/lib/lists"
	doc "github.com/gavel/gavel/internal/report/document"
)

func heading(icon, text string) doc.Line { return doc.Join(doc.Icon(icon), doc.Text(text)) }

func label(text string) doc.Line { return doc.Join(doc.Text(text+":").Bold(), doc.Text(" ")) }

// labelled returns a paragraph such as "Bar: strict", or nothing if there is no text.
func labelled(name, text string) doc.Block {
	if text == "" {
		return doc.Block{}
	}
	return doc.Paragraph(label(name), doc.Text(text))
}

// Join joins the parts that are not empty.
func Join(separator string, parts ...string) string {
	return strings.Join(lists.Filter(parts, func(part string) bool { return part != "" }), separator)
}

// Counts lists the words that have a count, the commonest first: "4 approve, 1 needs revision".
func Counts(by map[string]int) string {
	return listCounts(by, func(word string, n int) string { return strconv.Itoa(n) + " " + Phrase(word) })
}

func listCounts(by map[string]int, show func(word string, n int) string) string {
	words := lists.Filter(lists.SortedKeys(by), func(word string) bool { return by[word] > 0 })
	slices.SortStableFunc(words, func(a, b string) int { return cmp.Compare(by[b], by[a]) })
	return strings.Join(lists.Map(words, func(word string) string { return show(word, by[word]) }), ", ")
}

// andMore says how many entries a list leaves out, if it leaves out any.
func andMore(count int, ending string) doc.Line {
	if count <= 0 {
		return nil
	}
	return doc.Textf("… and %d more%s", count, ending)
}

func entries(texts []string) []doc.Block {
	return lists.Map(texts, func(text string) doc.Block { return doc.Entry(doc.Words(text)) })
}

// Phrase turns a word of the wire format, such as needs_revision, into English.
func Phrase(word string) string { return strings.ReplaceAll(word, "_", " ") }

// CapitalPhrase turns a word such as no_decision into "No decision".
func CapitalPhrase(word string) string { return Capital(Phrase(word)) }

func upper(word string) string { return strings.ToUpper(Phrase(Plain(word))) }

// Capital returns the text with a capital first letter.
func Capital(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if size == 0 {
		return ""
	}
	return string(unicode.ToUpper(first)) + text[size:]
}

// sentenceCase capitalises a clause, unless its first word may be an identifier.
func sentenceCase(clause string) string {
	first, _, _ := strings.Cut(clause, " ")
	if strings.ContainsFunc(strings.TrimSuffix(first, ","), func(r rune) bool { return !unicode.IsLower(r) && r != '-' }) {
		return clause
	}
	return Capital(clause)
}

// sentence gives a clause a capital letter and a full stop.
func sentence(clause string) string {
	if last, _ := utf8.DecodeLastRuneInString(clause); !strings.ContainsRune(".!?…。！？", last) {
		clause += "."
	}
	return sentenceCase(clause)
}

// figure writes a number with at most two decimals.
func figure(x float64) string {
	if math.Abs(x) < 1e12 {
		x = math.Round(x*100) / 100
	}
	return strconv.FormatFloat(x, 'g', 12, 64)
}

// Place names a line of a file, or the whole file if line is 0.
func Place(path string, line int) string {
	if path == "" || line <= 0 {
		return path
	}
	return path + ":" + strconv.Itoa(line)
}

func placeLine(path string, line int) doc.Line { return doc.Code(Place(path, line)).At(path, line, 0) }
