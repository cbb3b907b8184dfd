package slacktest

import (
	"cmp"
	"encoding/json"
	"net/http"
	"regexp"
	"strings"
)

// Message is a post as Slack would read it.
type Message struct {
	Channel     string  `json:"channel"`
	Text        string  `json:"text"`
	Blocks      []Block `json:"blocks"`
	Mrkdwn      bool    `json:"mrkdwn"`
	UnfurlLinks bool    `json:"unfurl_links"`
	UnfurlMedia bool    `json:"unfurl_media"`
}

// Block is a block, an element or a text object.
type Block struct {
	Type string `json:"type"`
	// Text is a text object's string, and Label another kind's text object.
	Text     string  `json:"-"`
	Label    *Block  `json:"-"`
	Verbatim bool    `json:"verbatim"`
	Fields   []Block `json:"fields"`
	Elements []Block `json:"elements"`
	BlockID  string  `json:"block_id"`
	ActionID string  `json:"action_id"`
	Value    string  `json:"value"`
	URL      string  `json:"url"`
}

// UnmarshalJSON reads "text" as a string or as an object.
func (b *Block) UnmarshalJSON(data []byte) error {
	type members Block
	read := struct {
		*members
		Text json.RawMessage `json:"text"`
	}{members: (*members)(b)}
	if err := json.Unmarshal(data, &read); err != nil || read.Text == nil {
		return err
	}
	if read.Text[0] == '"' {
		return json.Unmarshal(read.Text, &b.Text)
	}
	return json.Unmarshal(read.Text, &b.Label)
}

func readMessage(r *http.Request) (Message, error) {
	if strings.HasPrefix(r.Header.Get("Content-Type"), "application/json") {
		message := Message{Mrkdwn: true, UnfurlLinks: true, UnfurlMedia: true}
		return message, json.NewDecoder(r.Body).Decode(&message)
	}
	on := func(name string) bool { return r.PostFormValue(name) != "false" }
	message := Message{
		Channel: r.PostFormValue("channel"), Text: r.PostFormValue("text"),
		Mrkdwn: on("mrkdwn"), UnfurlLinks: on("unfurl_links"), UnfurlMedia: on("unfurl_media"),
	}
	return message, json.Unmarshal([]byte(cmp.Or(r.PostFormValue("blocks"), "[]")), &message.Blocks)
}

// texts lists the text objects in blocks, in reading order.
func texts(blocks ...Block) (found []Block) {
	for _, b := range blocks {
		if b.Type == "plain_text" || b.Type == "mrkdwn" {
			found = append(found, b)
		}
		if b.Label != nil {
			found = append(found, *b.Label)
		}
		found = append(append(found, texts(b.Fields...)...), texts(b.Elements...)...)
	}
	return found
}

// String returns what a reader would see. A context's elements share a line.
func (m Message) String() string {
	var lines []string
	for _, block := range m.Blocks {
		var parts []string
		for _, text := range texts(block) {
			parts = append(parts, text.Text)
		}
		switch block.Type {
		case "divider":
			lines = append(lines, "---")
		case "context":
			lines = append(lines, "["+strings.Join(parts, "  ")+"]")
		default:
			lines = append(lines, parts...)
		}
	}
	return strings.NewReplacer("&lt;", "<", "&gt;", ">", "&amp;", "&").Replace(strings.Join(lines, "\n"))
}

// Markup lists the texts that Slack would read as mrkdwn.
func (m Message) Markup() (found []string) {
	for _, text := range texts(m.Blocks...) {
		if text.Type == "mrkdwn" {
			found = append(found, text.Text)
		}
	}
	return found
}

var (
	control = regexp.MustCompile(`<[^<>]*>`)
	bare    = regexp.MustCompile(`(?i)@(channel|here|everyone)\b`)
)

// Active lists every text that Slack might turn into a mention or a labelled link. To be strict it counts <…> in plain
// text too.
func (m Message) Active() []string {
	found := append(control.FindAllString(m.Text, -1), bare.FindAllString(m.Text, -1)...)
	for _, text := range texts(m.Blocks...) {
		found = append(found, control.FindAllString(text.Text, -1)...)
		if text.Type == "mrkdwn" && !text.Verbatim {
			found = append(found, bare.FindAllString(text.Text, -1)...)
		}
	}
	return found
}
