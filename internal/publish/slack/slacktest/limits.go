package slacktest

import (
	"cmp"
	"fmt"
	"unicode/utf8"
)

// check returns Slack's error word for a message that is past a limit, and which limit it is.
func (m Message) check() (word, why string) {
	if m.Text == "" && len(m.Blocks) == 0 {
		return "no_text", "there is neither text nor a block"
	}
	// Slack only advises this limit, and cuts the text at 40,000 characters.
	if why := within("the text", utf8.RuneCountInString(m.Text), 0, 4000); why != "" {
		return "msg_too_long", why
	}
	why = within("blocks", len(m.Blocks), 0, 50)
	for _, block := range m.Blocks {
		why = cmp.Or(why, block.check())
	}
	if why != "" {
		return "invalid_blocks", why
	}
	total := 0
	for _, text := range texts(m.Blocks...) {
		total += utf8.RuneCountInString(text.Text)
	}
	// Slack does not document this limit, but its users have reported it.
	if why := within("all text", total, 0, 13_000); why != "" {
		return "msg_blocks_too_long", why
	}
	return "", ""
}

func (b Block) check() string {
	why := cmp.Or(long("a block_id", b.BlockID, 0, 255), long("an action_id", b.ActionID, 0, 255))
	for _, element := range b.Elements {
		why = cmp.Or(why, element.check())
	}
	switch b.Type {
	case "divider":
		return why
	case "plain_text", "mrkdwn":
		return long("a text", b.Text, 1, 3000)
	case "header":
		return cmp.Or(why, b.plainLabel(150))
	case "section":
		return cmp.Or(why, b.checkSection())
	case "context":
		return cmp.Or(why, within("a context's elements", len(b.Elements), 1, 10))
	case "actions":
		return cmp.Or(why, within("actions", len(b.Elements), 1, 25))
	case "button":
		return cmp.Or(why, b.plainLabel(75), long("a button's value", b.Value, 0, 2000), long("a button's url", b.URL, 0, 3000))
	}
	return fmt.Sprintf("the stand-in knows no type %q", b.Type)
}

func (b Block) checkSection() string {
	if b.Label == nil && len(b.Fields) == 0 {
		return "a section has neither text nor fields"
	}
	why := within("fields", len(b.Fields), 0, 10)
	if b.Label != nil {
		why = cmp.Or(why, b.Label.check())
	}
	for _, field := range b.Fields {
		why = cmp.Or(why, long("a field", field.Text, 1, 2000))
	}
	return why
}

func (b Block) plainLabel(most int) string {
	if b.Label == nil || b.Label.Type != "plain_text" {
		return "a " + b.Type + " needs plain_text"
	}
	return long("a "+b.Type+"'s text", b.Label.Text, 1, most)
}

func long(what, text string, least, most int) string {
	return within(what, utf8.RuneCountInString(text), least, most)
}

func within(what string, n, least, most int) string {
	if n < least || n > most {
		return fmt.Sprintf("%s: %d is not from %d to %d", what, n, least, most)
	}
	return ""
}
