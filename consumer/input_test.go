package consumer_test

import (
	"bufio"
	"fmt"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/broker/natstest"
)

// raw publishes as a client with no checks of its own would, and returns once the log has the message.
func (r *rig) raw(subject, header, body string) {
	r.t.Helper()
	before := r.stream(r.ns.LogStream()).CachedInfo().State.LastSeq
	conn := natstest.Must(new(net.Dialer).DialContext(r.ctx, "tcp", strings.TrimPrefix(r.url, "nats://")))(r.t)
	defer conn.Close()
	natstest.Must(bufio.NewReader(conn).ReadString('\n'))(r.t)
	fmt.Fprintf(conn, "CONNECT {\"headers\":true,\"verbose\":false}\r\nHPUB %s %d %d\r\n%s%s\r\n", subject, len(header), len(header)+len(body), header, body)
	r.eventually(func() error {
		if r.stream(r.ns.LogStream()).CachedInfo().State.LastSeq == before {
			return fmt.Errorf("the server did not store the message on %.50s", subject)
		}
		return nil
	})
}

func headers(lines ...string) string {
	return "NATS/1.0\r\n" + strings.Join(append(lines, "\r\n"), "\r\n")
}

func cloudEvent(kind, review, data string) string {
	return fmt.Sprintf(`{"specversion":"1.0","id":"bad","source":"test","type":"%s","subject":"%s","data":%s}`, kind, review, data)
}

func TestBadInputIsRefusedAndStallsNothing(t *testing.T) {
	r := newRig(t)
	r.configure(seats(2, time.Hour))
	w := r.start()
	r.vote("r", "j0")
	const judge = "gavel.in.p.j1"
	verdict := func(data string) string { return cloudEvent(events.TypeVerdict, "r", data) }
	good := verdict(`{"verdict":"yes"}`)
	// Those that name the review are in its history, so they are also read back by sequence.
	bad := []struct{ subject, header, body string }{
		{judge, headers(), ""},
		{judge, headers(), "\xff\xfe\x00"},
		{judge, headers(), "null"},
		{judge, headers(), good[:len(good)/2]},
		{judge, headers(), strings.Repeat("[", 500_000)},
		{judge, headers(), verdict(strings.Repeat(`{"a":`, 100) + "1" + strings.Repeat("}", 100))},
		{judge, headers(), verdict(`{"verdict":"yes","reasoning":"` + strings.Repeat("x", 1_040_000) + `"}`)},
		{judge, headers(), verdict(`{"verdict":"yes","score":1e999}`)},
		{judge, headers(), verdict(`{"verdict":"yes","judge":"j0"}`)},
		{judge, headers(), cloudEvent("gavel.decision.v1", "r", `{}`)},
		{judge, headers(), cloudEvent(events.TypeCancelled, "r", `{}`)},
		{judge, headers(), cloudEvent(events.TypeVerdict, strings.Repeat("é", 5000), `{"verdict":"yes"}`)},
		{judge, "NATS/1.0 404 No Messages\r\n\r\n", ""},
		{judge, "NATS/1.0 100 Idle Heartbeat\r\n\r\n", ""},
		{judge, headers("Status: 409", "Description: Consumer Deleted"), ""},
		{judge, "not headers at all", verdict("7")},
		{judge, headers("no colon"), verdict("7")},
		{judge, headers("Nats-Subject: gavel.log.0.tick", "Nats-Sequence: 1", "Nats-Time-Stamp: 0"), verdict("7")},
		{judge, headers("ce-specversion: 1.0", "ce-id: %C0%A0"), "{"},
		{judge, headers("Gavel-Receipt: a b.*.>" + strings.Repeat("\xff", 190)), verdict("7")},
		{judge, headers("Gavel-Receipt: " + strings.Repeat("x", 60_000)), verdict("7")},
		{"gavel.in.p.*", headers(), good},
		{"gavel.in.*.j1", headers(), good},
		{"gavel.in.p.>", headers(), good},
		{"gavel.in.p.%20", headers(), good},
		{"gavel.in.p!.j1", headers(), good},
		{"gavel.in.p." + strings.Repeat("%FF.", 950) + "x", headers(), good},
		{"gavel.in." + strings.Repeat("é", 1900) + ".j1", headers(), good},
	}
	for _, msg := range bad {
		r.raw(msg.subject, msg.header, msg.body)
	}
	r.eventually(func() error {
		if refusals := r.stream(r.ns.NoticeStream()).CachedInfo().State.Msgs; refusals != uint64(len(bad)) {
			return fmt.Errorf("%d refusals for %d bad messages", refusals, len(bad))
		}
		return nil
	})
	r.ok(w.stop())
	r.start()
	r.vote("r", "j1")
	r.expect("r", events.TriggerAll, 2)
	r.checkReplay()
}

func TestAReviewWithAnyIDTimesOut(t *testing.T) {
	r := newRig(t)
	r.configure(seats(2, events.MinTimeout))
	r.start()
	ids := []string{"a.b *>%", "\xff\xfe", "%FF", "<\u2028&>", "%00", strings.Repeat("*", events.MaxNameBytes), ".", "$KV"}
	for _, id := range ids {
		r.raw("gavel.in.p.j0", headers("ce-specversion: 1.0", "ce-id: 1", "ce-source: test", "ce-type: "+events.TypeVerdict, "ce-subject: "+id), `{"verdict":"yes"}`)
	}
	r.settle()
	r.decidedOnce(len(ids) - len(r.entries(r.ns.NoticeStream())))
}

func TestADecisionTooLargeForOneMessageIsCutAndShownWhole(t *testing.T) {
	r := newRig(t)
	r.configure(seats(3, time.Hour))
	r.start()
	reasoning := strings.Repeat("\x01é\"", 45_000)
	for _, judge := range []string{"j0", "j1", "j2"} {
		r.put("r", judge, "1", &events.Verdict{Verdict: "yes", Reasoning: reasoning})
	}
	if d := r.expect("r", events.TriggerAll, 3); !d.Truncated {
		t.Error("the decision does not say that it was cut")
	}
	if r.settle(); r.show("r").Decision.Judges[0].Summary != reasoning {
		t.Error("show does not give the whole reasoning")
	}
}
