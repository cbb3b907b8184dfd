package access

import (
	"slices"
	"strings"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/broker/gateway"
)

// grants are the subjects in gavel's account that one user reaches.
type grants struct {
	// sends are the subjects on which the user publishes events. receipts are those on which it learns what became of them.
	sends, receipts []string
	// direct are the subjects of the user's calls that go straight to JetStream or to a partition's owner.
	direct []string
	// relayed are the subjects of the calls that go through the gateway. A judge has none. reader identifies the user to the gateway.
	relayed []string
	reader  gateway.Reader
}

// pipelineTokens returns the user's pipelines as subject tokens, or * if the user may use them all.
func (u *User) pipelineTokens() []string {
	if u.Pipelines == nil {
		return []string{"*"}
	}
	return slices.Compact(slices.Sorted(slices.Values(u.Pipelines)))
}

func (u *User) grants(ns events.Namespace) (g grants) {
	for _, pipeline := range u.pipelineTokens() {
		for _, sender := range u.senders() {
			// The namespace would escape a wildcard, so the subject is built for a pipeline "p", which is then replaced.
			place := func(subject, kind string) string {
				return ns.String() + "." + kind + "." + pipeline + strings.TrimPrefix(subject, ns.String()+"."+kind+".p")
			}
			g.sends = append(g.sends, place(ns.In("p", sender), "in"))
			g.receipts = append(g.receipts, place(ns.Receipt("p", sender, ""), "receipt")+"*")
		}
	}
	if slices.ContainsFunc(u.Roles, func(role Role) bool { return role != Judge }) {
		g.addReads(u, ns)
	}
	return g
}

// senders returns the names that the user may send as. Each comes as spelled and in lower case, because only subjects are case-sensitive.
func (u *User) senders() (senders []string) {
	for _, role := range u.Roles {
		switch {
		case role == Judge:
			senders = append(senders, u.speaker(), events.Fold(u.speaker()))
		case role == Authority:
			senders = append(senders, events.AuthoritySender(u.speaker()), events.AuthoritySender(events.Fold(u.speaker())))
		case role == Pipeline || events.Role(role).Valid():
			senders = append(senders, string(role))
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(senders)))
}

const (
	api  = "$JS.API."
	acks = "$JS.ACK.>"
	// domainAPI is the JetStream API as a client behind a leaf node addresses it.
	domainAPI = "$JS.*.API.>"
)

// addReads lets the user read through consumers.
//
// Decisions and notices are not exported as plain subjects. If they were, a user could subscribe to one, which
// would let a push consumer deliver to it. That delivery would be stored as a decision.
func (g *grants) addReads(u *User, ns events.Namespace) {
	g.reader = gateway.Reader{Name: u.label(), Auditor: u.has(Auditor)}
	// Without this import, the server answers every call itself: the user's account has no JetStream.
	g.direct = []string{api + "INFO"}
	g.relayed = []string{api + "CONSUMER.>", api + "STREAM.NAMES", acks}
	if !u.has(Auditor) {
		g.reader.Pipelines = slices.Compact(slices.Sorted(slices.Values(u.Pipelines)))
		g.relayed = append(g.relayed, api+"STREAM.INFO."+ns.DecisionStream(), api+"STREAM.INFO."+ns.NoticeStream())
		return
	}
	g.direct = append(g.direct, ns.String()+".sync.*")
	for _, stream := range []string{ns.LogStream(), ns.DecisionStream(), ns.NoticeStream(), "KV_" + ns.Bucket()} {
		g.direct = append(g.direct, api+"STREAM.INFO."+stream, api+"STREAM.MSG.GET."+stream)
	}
}
