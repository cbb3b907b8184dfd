package gateway

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/events/wording"
)

// PublisherPrefix starts the name of each publisher's consumer, which no reader may use.
const PublisherPrefix = "publisher-"

// ownedPrefix starts the name of each consumer that a reader has made: user~READER~NAME.
const ownedPrefix = "user~"

// These stand in a call's subject in place of a list of pipelines. They cannot clash with a pipeline's name, which has no parentheses.
const (
	everyPipeline = "(all)"
	everyStream   = "(audit)"
)

// Reader is a user who may create consumers. Its fields limit what those consumers may deliver.
type Reader struct {
	// Name is one subject token, without a tilde.
	Name string
	// Pipelines lists the pipelines whose decisions and notices it may read. Nil means all.
	Pipelines []string
	// Auditor also reads the log and the bucket.
	Auditor bool
}

// CallPrefix is what the server must put before the subject of each of the reader's calls.
// The reader cannot choose it, so the gateway takes it as proof of who calls and what they may read.
func (r Reader) CallPrefix(ns events.Namespace) string {
	return ns.String() + ".reader." + r.Name + "." + r.scope()
}

// ReplyPrefix takes the place of _INBOX in the subject of each reply to the reader.
func (r Reader) ReplyPrefix(ns events.Namespace) string { return ns.String() + ".reply." + r.Name }

func (r Reader) scope() string {
	switch {
	case r.Auditor:
		return everyStream
	case r.Pipelines == nil:
		return everyPipeline
	}
	return strings.Join(r.Pipelines, ",")
}

func parseReader(name, scope string) Reader {
	if scope == everyStream || scope == everyPipeline {
		return Reader{Name: name, Auditor: scope == everyStream}
	}
	return Reader{Name: name, Pipelines: strings.Split(scope, ",")}
}

func (r Reader) streams(ns events.Namespace) []string {
	streams := []string{ns.DecisionStream(), ns.NoticeStream()}
	if r.Auditor {
		streams = append(streams, ns.LogStream(), "KV_"+ns.Bucket())
	}
	return streams
}

// mayRead reports whether the filters match only the reader's pipelines. An output's pipeline is its subject's third token.
func (r Reader) mayRead(filters []string) bool {
	if r.Pipelines == nil {
		return true
	}
	for _, filter := range filters {
		tokens := strings.Split(filter, ".")
		if len(tokens) < 3 || slices.Contains(tokens[:2], ">") || !slices.Contains(r.Pipelines, tokens[2]) {
			return false
		}
	}
	return len(filters) > 0
}

func (r Reader) prefix() string { return ownedPrefix + r.Name + "~" }

// storedName returns the server's name for one of the reader's own consumers. If that would be too long, it is cut and ends in a hash.
func (r Reader) storedName(name string) string {
	const longestName = 255
	stored := r.prefix() + name
	if len(stored) <= longestName {
		return stored
	}
	sum := sha256.Sum256([]byte(name))
	hash := hex.EncodeToString(sum[:16])
	return wording.Head(stored, longestName-len(hash)) + hash
}

// owns reports whether the reader made a consumer.
func (r Reader) owns(stored string) bool { return strings.HasPrefix(stored, r.prefix()) }

// shares reports whether the reader may use a consumer that has no owner. It must be durable, and read only the
// reader's pipelines. Such consumers come from an earlier release, which did not record who created them.
func (r Reader) shares(c *consumerInfo) bool {
	reserved := strings.HasPrefix(c.Name, ownedPrefix) || strings.HasPrefix(c.Name, PublisherPrefix)
	return !reserved && c.Config.Durable != "" && r.mayRead(c.Config.filters())
}

// GivenName returns the name that a consumer's maker chose, given the server's name for it.
func GivenName(stored string) string {
	if rest, owned := strings.CutPrefix(stored, ownedPrefix); owned {
		_, name, _ := strings.Cut(rest, "~")
		return name
	}
	return stored
}
