package access

import (
	"slices"
	"strings"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/broker/gateway"
)

// grants are the subjects in gavel's account that one user reaches.
type grants struct {
	// sends are where it publishes events, and receipts where it hears what became of them.
	sends, receipts []string
	// direct are the calls that it makes to JetStream or to a partition's owner.
	direct []string
	// relayed are the calls that go to the gateway, which knows the user as reader. A judge has none.
	relayed []string
	reader  gateway.Reader
}

// pipelineTokens returns the user's pipelines as they stand in a subject.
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

// senders returns each name as it is spelled and in lower case, because case matters in a subject and not in a name.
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
	// domainAPI is where a client behind a leaf node calls.
	domainAPI = "$JS.*.API.>"
)

// addReads lets the user read through consumers.
//
// Outputs are not exported as plain subjects. A subscription to one would be the
// interest that lets a push consumer deliver there, and so write a decision.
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
