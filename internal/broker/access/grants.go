package access

import (
	"slices"
	"strings"

	"github.com/gavel/gavel/events"
)

// noticeKinds are the subjects of the notice stream.
var noticeKinds = []string{"request", "closed", "amended", "batch", "refused"}

// grants are the subjects in gavel's account that one user reaches.
type grants struct {
	// sends are where it publishes events, and receipts where it hears what became of them.
	sends, receipts []string
	// reads are the calls by which it reads streams.
	reads []string
}

func (u *User) grants(ns events.Namespace) (g grants) {
	pipelines := slices.Compact(slices.Sorted(slices.Values(u.Pipelines)))
	if u.Pipelines == nil {
		pipelines = []string{"*"}
	}
	for _, pipeline := range pipelines {
		for _, sender := range u.senders() {
			// The namespace escapes its arguments, so the wildcards go in afterwards.
			place := func(subject, kind string) string {
				return ns.String() + "." + kind + "." + pipeline + strings.TrimPrefix(subject, ns.String()+"."+kind+".p")
			}
			g.sends = append(g.sends, place(ns.In("p", sender), "in"))
			g.receipts = append(g.receipts, place(ns.Receipt("p", sender, ""), "receipt")+"*")
		}
	}
	switch {
	case u.has(Auditor):
		g.reads = readAll(ns)
	case slices.ContainsFunc(u.Roles, func(role Role) bool { return role != Judge }):
		g.reads = readOutputs(ns, pipelines)
	}
	return g
}

// senders has a name as it is spelled and in lower case, since a subject's case matters and a name's does not.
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

// readOutputs relies on the server, which holds a new consumer's filter to the one in the call's subject.
//
// Outputs are not exported as plain subjects. A subscription to one would be the
// interest that lets a push consumer deliver there, and so write a decision.
func readOutputs(ns events.Namespace, pipelines []string) []string {
	reads := consumerCalls(ns.DecisionStream(), ns.NoticeStream())
	for _, pipeline := range pipelines {
		filter := "." + pipeline + ".>"
		if pipeline == "*" {
			filter = ".>"
		}
		reads = append(reads, api+"CONSUMER.CREATE."+ns.DecisionStream()+".*."+ns.String()+".decision"+filter)
		for _, kind := range noticeKinds {
			reads = append(reads, api+"CONSUMER.CREATE."+ns.NoticeStream()+".*."+ns.String()+"."+kind+filter)
		}
	}
	return reads
}

func readAll(ns events.Namespace) []string {
	streams := []string{ns.LogStream(), ns.DecisionStream(), ns.NoticeStream(), "KV_" + ns.Bucket()}
	reads := append(consumerCalls(streams...), ns.String()+".sync.*")
	for _, stream := range streams {
		reads = append(reads, api+"STREAM.INFO."+stream, api+"STREAM.MSG.GET."+stream, api+"CONSUMER.CREATE."+stream+".>")
	}
	return reads
}

const api = "$JS.API."

func consumerCalls(streams ...string) []string {
	// Without this import, the server answers every call itself: the user's account has no JetStream.
	calls := []string{api + "INFO"}
	for _, stream := range streams {
		calls = append(calls, api+"CONSUMER.MSG.NEXT."+stream+".*", api+"CONSUMER.DELETE."+stream+".*")
	}
	return calls
}
