package consumer_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/broker/logreader"
	"github.com/gavel/gavel/internal/broker/natstest"
)

func TestABacklogOfNewReviewsIsNotLookedUpOneByOne(t *testing.T) {
	r := newRig(t)
	r.configure(seats(1, time.Hour))
	r.ok(r.start().stop())
	const reviews = 300
	for i := range reviews {
		r.vote(fmt.Sprint("r", i), "j0")
	}
	var asked atomic.Int32
	natstest.Must(r.conn.Subscribe("$JS.API.STREAM.MSG.GET."+r.bucket(), func(msg *nats.Msg) {
		if bytes.Contains(msg.Data, []byte("."+pipe+".")) {
			asked.Add(1)
		}
	}))(t)
	r.start()
	if r.decidedOnce(reviews); asked.Load() > reviews/2 {
		t.Errorf("the leader was asked %d times about %d new reviews", asked.Load(), reviews)
	}
}

// A replica stands in for the server that answers a peek. It has the latest checkpoint's subject and sequence.
type replica func(reply func(nats.Header), checkpoint string, sequence uint64)

func stored(stream, subject string, sequence, previous uint64) nats.Header {
	return nats.Header{
		jetstream.StreamHeader: {stream}, jetstream.SubjectHeader: {subject},
		jetstream.SequenceHeader: {strconv.FormatUint(sequence, 10)}, jetstream.LastSequenceHeader: {strconv.FormatUint(previous, 10)},
	}
}

func endOfBatch(previous uint64) nats.Header {
	return nats.Header{"Status": {"204"}, "Nats-Num-Pending": {"0"}, jetstream.LastSequenceHeader: {strconv.FormatUint(previous, 10)}}
}

func TestNoReplicaCanReopenAFinishedReview(t *testing.T) {
	t.Parallel()
	const bucket = "KV_gavel_reviews"
	for name, answer := range map[string]replica{
		"the real one": nil,
		"empty":        func(reply func(nats.Header), _ string, _ uint64) { reply(nats.Header{"Status": {"404"}}) },
		"silent":       func(func(nats.Header), string, uint64) {},
		"stale": func(reply func(nats.Header), checkpoint string, _ uint64) {
			reply(stored(bucket, checkpoint, 1, 0))
			reply(endOfBatch(1))
		},
		"with replies lost": func(reply func(nats.Header), checkpoint string, sequence uint64) {
			reply(stored(bucket, checkpoint, sequence, sequence-1))
			reply(endOfBatch(sequence))
		},
		"a mirror of some keys": func(reply func(nats.Header), checkpoint string, sequence uint64) {
			reply(stored("MIRROR", checkpoint, sequence, 0))
			reply(endOfBatch(sequence))
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.configure(seats(1, time.Hour))
			const reviews = 20
			w := r.start()
			for i := range reviews {
				r.vote(fmt.Sprint("old", i), "j0")
			}
			r.decided(reviews)
			r.ok(w.stop())
			for i := range reviews {
				r.put(fmt.Sprint("old", i), "j0", "late", &events.Verdict{Verdict: "no"})
				r.vote(fmt.Sprint("new", i), "j0")
			}
			if answer != nil {
				r.replaceReplicas(answer)
			}
			r.start()
			r.decidedOnce(2 * reviews)
			if refusals := len(r.entries(r.ns.NoticeStream())); refusals != reviews {
				t.Errorf("%d of %d late verdicts were refused", refusals, reviews)
			}
		})
	}
}

func (r *rig) replaceReplicas(answer replica) {
	r.edit(r.bucket(), func(config *jetstream.StreamConfig) { config.AllowDirect = false })
	var asked atomic.Bool
	natstest.Must(r.conn.Subscribe("$JS.API.DIRECT.>", func(msg *nats.Msg) {
		var request struct {
			Subjects []string `json:"multi_last"`
		}
		if json.Unmarshal(msg.Data, &request) != nil || len(request.Subjects) == 0 {
			return
		}
		if checkpoint, err := logreader.Open(r.js, r.bucket()).Last(r.ctx, request.Subjects[len(request.Subjects)-1]); err == nil {
			asked.Store(true)
			answer(func(header nats.Header) { _ = msg.RespondMsg(&nats.Msg{Header: header}) }, checkpoint.Subject, checkpoint.Sequence)
		}
	}))(r.t)
	r.ok(r.conn.Flush())
	r.t.Cleanup(func() {
		if !asked.Load() {
			r.t.Error("the replica was never asked")
		}
	})
}
