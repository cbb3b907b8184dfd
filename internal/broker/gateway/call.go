package gateway

import (
	"strings"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/gavel/gavel/events"
)

// The verbs that need special handling. All but ack are parts of subjects in JetStream's API.
const (
	ack           = "ACK"
	pull          = "CONSUMER.MSG.NEXT"
	create        = "CONSUMER.CREATE"
	createDurable = "CONSUMER.DURABLE.CREATE"
	remove        = "CONSUMER.DELETE"
	consumerNames = "CONSUMER.NAMES"
	consumerList  = "CONSUMER.LIST"
	streamInfo    = "STREAM.INFO"
	streamNames   = "STREAM.NAMES"
)

var apiVerbs = []string{
	pull, create, createDurable, remove, consumerNames, consumerList, streamInfo, streamNames,
	"CONSUMER.INFO", "CONSUMER.PAUSE", "CONSUMER.RESET", "CONSUMER.UNPIN",
}

// call is one message from a reader.
type call struct {
	reader Reader
	// subject is the one that the reader published to.
	subject string
	// verb is empty for a call that the gateway does not know.
	verb, stream, consumer string
	// reply is a subject that reaches only this reader's inbox. It is empty if the reader wants no answer.
	reply    string
	body     []byte
	size     int
	received time.Time
}

// parseCall reads a reader's call. It returns nil if the subject has too few tokens to name a reader and a call.
func parseCall(ns events.Namespace, msg *nats.Msg) *call {
	parts := strings.SplitN(strings.TrimPrefix(msg.Subject, ns.String()+".reader."), ".", 3)
	if len(parts) < 3 {
		return nil
	}
	c := &call{reader: parseReader(parts[0], parts[1]), subject: parts[2], body: msg.Data, size: msg.Size(), received: time.Now()}
	if inbox, ok := strings.CutPrefix(msg.Reply, nats.InboxPrefix); ok {
		c.reply = c.reader.ReplyPrefix(ns) + "." + inbox
	}
	var target string
	c.verb, target = splitVerb(c.subject)
	c.stream, target, _ = strings.Cut(target, ".")
	c.consumer, _, _ = strings.Cut(target, ".")
	return c
}

// splitVerb returns a subject's verb, and the rest from the stream's name on.
func splitVerb(subject string) (verb, target string) {
	if target, ok := strings.CutPrefix(subject, "$JS.ACK."); ok {
		// The short form has a stream, a consumer and five numbers. The long one has a domain and an account before them.
		const short, long = 7, 9
		switch tokens := strings.Split(target, "."); {
		case len(tokens) == short:
			return ack, target
		case len(tokens) >= long:
			return ack, strings.Join(tokens[2:], ".")
		}
		return "", ""
	}
	for _, verb := range apiVerbs {
		if target, ok := strings.CutPrefix(subject+".", "$JS.API."+verb+"."); ok {
			return verb, target
		}
	}
	return "", ""
}
