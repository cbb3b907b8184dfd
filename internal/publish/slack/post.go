package slack

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/slack-go/slack"

	"github.com/gavel/gavel/events/wording"
	"github.com/gavel/gavel/internal/lib/lists"
)

// Slack refuses a message that is past a limit; it does not trim it.
const (
	maxBlocks  = 50
	maxHeader  = 150
	maxSection = 3000
	maxContext = 10
	// Slack has been seen to refuse about 13,000 characters in all. This leaves room for the footer.
	maxBody = 10_000
)

// How many entries of a list a message shows.
const (
	someLines = 5
	manyLines = 10
)

// The longest texts that are easy to read in a channel.
const (
	lineLength      = 280
	paragraphLength = 900
	factLength      = 200
)

// post is one message under construction. It stays within Slack's limits, whatever it is given. Text from an event goes
// only into escaped plain_text, because mrkdwn has no way to escape * _ ~ and `.
type post struct {
	notification string
	blocks       []slack.Block
	size         int
	shortened    bool
	buttons      bool
}

// label is a heading, or the name of a figure.
type label string

// plainWords is text in which Slack finds no markup, mention or link.
var plainWords = regexp.MustCompile(`^[A-Za-z0-9 ,]{1,80}$`)

// bold writes a label as mrkdwn only if that is safe, since a user's policy may make one from an event's text.
func (l label) bold() *slack.TextBlockObject {
	if plainWords.MatchString(string(l)) {
		return markup("*" + string(l) + "*")
	}
	return plain(cmp.Or(safe(string(l), factLength), wording.Ellipsis))
}

func newPost(header, notification string) *post {
	p := &post{notification: safe(notification, lineLength)}
	header = safe(header, maxHeader)
	p.add(length(header), slack.NewHeaderBlock(plain(header)))
	return p
}

func plain(escaped string) *slack.TextBlockObject {
	return slack.NewTextBlockObject(slack.PlainTextType, escaped, false, false)
}

func markup(text string) *slack.TextBlockObject {
	return slack.NewTextBlockObject(slack.MarkdownType, text, false, true)
}

// add appends all the blocks, or none if they would leave no room for the footer.
func (p *post) add(size int, blocks ...slack.Block) {
	if p.size+size > maxBody || len(p.blocks)+len(blocks) >= maxBlocks {
		p.shortened = true
		return
	}
	p.size += size
	p.blocks = append(p.blocks, blocks...)
}

// section adds a paragraph under an optional heading, or nothing for no text.
func (p *post) section(heading label, text string) {
	text = safe(text, paragraphLength)
	if text != "" {
		p.escaped(heading, []string{text})
	}
}

// list adds up to most lines under an optional heading, and says how many more there are.
func (p *post) list(heading label, most int, lines []string) {
	shown := lists.Map(lines[:min(len(lines), most)], func(line string) string { return safe(line, lineLength) })
	if len(lines) > most {
		shown = append(shown, fmt.Sprintf("… and %d more", len(lines)-most))
	}
	p.escaped(heading, shown)
}

// escaped packs lines that are already safe into as few sections as hold them.
func (p *post) escaped(heading label, lines []string) {
	var texts []string
	for _, line := range lines {
		if last := len(texts) - 1; last >= 0 && length(texts[last])+1+length(line) <= maxSection {
			texts[last] += "\n" + line
		} else if line != "" {
			texts = append(texts, line)
		}
	}
	var blocks []slack.Block
	if heading != "" && len(texts) > 0 {
		blocks = append(blocks, slack.NewSectionBlock(heading.bold(), nil, nil))
	}
	for _, text := range texts {
		blocks = append(blocks, slack.NewSectionBlock(plain(text), nil, nil))
	}
	p.add(len(heading)+length(strings.Join(texts, "")), blocks...)
}

// fact is a short figure with its name.
type fact struct {
	name  label
	value string
}

// facts adds the first five facts that have a value, as one line that wraps on a phone.
func (p *post) facts(facts ...fact) {
	var elements []slack.MixedElement
	size := 0
	for _, f := range facts {
		if value := safe(f.value, factLength); value != "" && len(elements) < maxContext {
			elements = append(elements, f.name.bold(), plain(value))
			size += len(f.name) + length(value)
		}
	}
	if len(elements) > 0 {
		p.add(size, slack.NewContextBlock("", elements...))
	}
}

func (p *post) divider() { p.add(0, slack.NewDividerBlock()) }

// footer ends the message. The link may be empty. Its label is fixed, so that no event's text can disguise it.
func (p *post) footer(text, link string) {
	const longestLink = 1500
	elements := []slack.MixedElement{plain(safe(text, 2*lineLength))}
	if p.shortened {
		elements = append(elements, plain("Shortened; gavel show gives the whole."))
	}
	link = strings.ReplaceAll(escaper.Replace(link), "|", "%7C")
	if link != "" && len(link) <= longestLink {
		elements = append(elements, markup("<"+link+"|Open in the console>"))
	}
	p.blocks = append(p.blocks, slack.NewContextBlock("", elements...))
}
