package consumer_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/consumer"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/broker/natstest"
)

func (r *rig) admin(name string) consumer.Admin {
	return consumer.Admin{Conn: r.conn, Namespace: r.ns, By: name}
}

func panelOf(size int) aggregate.Pipeline {
	return aggregate.Pipeline{Settings: seats(size, time.Hour)}
}

func (r *rig) set(by string, size, version int) {
	r.t.Helper()
	natstest.Must(r.admin(by).SetSettings(r.ctx, pipe, panelOf(size), version))(r.t)
}

// history checks the pipeline's history, with each change as "VERSION SOURCE BY".
func (r *rig) history(want ...string) {
	r.t.Helper()
	var have []string
	for _, v := range natstest.Must(r.admin("").SettingsHistory(r.ctx, pipe))(r.t) {
		have = append(have, strings.TrimSpace(fmt.Sprint(v.Version, " ", v.Source, " ", v.By)))
	}
	if !slices.Equal(have, want) {
		r.t.Errorf("the history is %q, want %q", have, want)
	}
}

func codeOf(err error) events.Code {
	if refusal, ok := errors.AsType[*events.Refusal](err); ok {
		return refusal.Code
	}
	return ""
}

func TestAnAdministratorsSettingsOutlastRestartsTheBucketAndRetention(t *testing.T) {
	r := newRig(t)
	w := r.start()
	r.set("alice", 1, 0)
	r.vote("expired", "j0")
	r.set("bob", 4, 1)
	r.set("alice", 2, 2)
	r.vote("before", "j0")
	r.set("bob", 3, 3)
	r.ok(w.stop())

	// The new worker's file has other pipelines, in every partition.
	r.pipelines = map[string]aggregate.Pipeline{}
	for i := range 20 {
		r.pipelines[fmt.Sprint("other", i)] = panelOf(1)
	}
	r.retention.After = brief
	w = r.start()
	r.left("before")
	r.ok(w.stop())

	r.ok(r.js.DeleteStream(r.ctx, r.bucket()))
	r.pipelines = nil
	r.retention.After = 0
	r.start()
	r.vote("before", "j1")
	r.expect("before", events.TriggerAll, 2)
	r.vote("after", "j0", "j1", "j2")
	r.expect("after", events.TriggerAll, 3)
	r.replays(2)
	r.history("1 admin alice", "2 admin bob", "3 admin alice", "4 admin bob")
}

func TestOnlyOneOfConcurrentEditsIsAccepted(t *testing.T) {
	r := newRig(t)
	r.start()
	r.start()
	r.set("first", 1, 0)
	failures := make([]error, 8)
	var editors sync.WaitGroup
	for i := range failures {
		editors.Go(func() { _, failures[i] = r.admin(fmt.Sprint("editor", i)).SetSettings(r.ctx, pipe, panelOf(i+2), 1) })
	}
	editors.Wait()
	winner := slices.Index(failures, nil)
	for i, err := range failures {
		if i != winner && codeOf(err) != consumer.Stale {
			t.Errorf("editor %d got %v, although editor %d won", i, err, winner)
		}
	}
	r.history("1 admin first", fmt.Sprint("2 admin editor", winner))
}

func TestAVersionIsNeverUsedTwice(t *testing.T) {
	r := newRig(t)
	r.start()
	r.set("alice", 1, 0)
	r.set("bob", 1, 0)
	natstest.Must(r.admin("bob").DeleteSettings(r.ctx, pipe, 1))(t)
	if _, err := r.admin("").Settings(r.ctx, pipe); codeOf(err) != consumer.NoSettings {
		t.Errorf("deleted settings read as %v", err)
	}
	r.set("bob", 2, 0)
	if _, err := r.admin("alice").SetSettings(r.ctx, pipe, panelOf(3), 1); codeOf(err) != consumer.Stale {
		t.Errorf("an edit of the deleted version gives %v", err)
	}
	r.history("1 admin alice", "2 none bob", "3 admin bob")
}

func TestTheConfigurationKeepsItsPipelines(t *testing.T) {
	r := newRig(t)
	w := r.start()
	r.set("alice", 1, 0)
	r.ok(w.SetPipelines(r.ctx, map[string]aggregate.Pipeline{pipe: panelOf(2)}))
	_, setErr := r.admin("alice").SetSettings(r.ctx, pipe, panelOf(1), consumer.AnyVersion)
	_, deleteErr := r.admin("alice").DeleteSettings(r.ctx, pipe, consumer.AnyVersion)
	if codeOf(setErr) != consumer.Configured || codeOf(deleteErr) != consumer.Configured {
		t.Errorf("set gives %v, and delete %v", setErr, deleteErr)
	}
	r.vote("r", "j0", "j1")
	r.expect("r", events.TriggerAll, 2)
	r.ok(w.SetPipelines(r.ctx, nil))
	r.set("alice", 3, 0)
	r.history("1 admin alice", "0 file", "0 none", "2 admin alice")
}

func TestSettingsAreCheckedAndBounded(t *testing.T) {
	t.Parallel()
	r := rigOn(t, natstest.Start(t, "max_payload: 600KB").URL(), consumer.Storage{Partitions: 2})
	r.start()
	withLabel := func(bytes int, salt int) aggregate.Pipeline {
		var labels []string
		for i := range bytes / 100 {
			labels = append(labels, fmt.Sprintf("%048d-%048d", salt, i))
		}
		p := panelOf(1)
		p.Settings.Params = natstest.Must(json.Marshal(map[string][]string{"pass": labels}))(t)
		return p
	}
	bad := panelOf(2)
	bad.Settings.Quorum = 3
	_, err := r.admin("alice").SetSettings(r.ctx, pipe, bad, 0)
	wantError(t, err, "quorum is 3")
	_, err = r.admin("alice").SetSettings(r.ctx, pipe, withLabel(40_000, 0), 0)
	wantError(t, err, "32 KiB")
	r.history()

	// The partitions fill up before a rulebook outgrows a message, and a list too long for one message still comes whole.
	set := 0
	for err = nil; err == nil; set++ {
		_, err = r.admin("alice").SetSettings(r.ctx, fmt.Sprint("team", set), withLabel(32_000, set), 0)
	}
	wantError(t, err, "512 KiB")
	if all := natstest.Must(r.admin("").AllSettings(r.ctx))(t); len(all) != set-1 || len(all) < 20 {
		t.Errorf("the list has %d of %d pipelines", len(all), set-1)
	}
}
