package aggregate_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"time"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/aggregate/builtin"
)

var (
	engine = aggregate.New(builtin.Policies()...)
	epoch  = time.Date(2030, 1, 2, 3, 0, 0, 0, time.UTC)
)

// store is what a worker keeps outside its memory.
type store struct {
	log     map[uint64]*aggregate.Input
	records map[aggregate.Key][]uint64
	batches map[aggregate.Key][]byte
}

// driver applies entries as a worker does, and can lose its memory.
type driver struct {
	store
	ledger   *aggregate.Ledger
	position uint64
}

func newDriver() *driver {
	return &driver{ledger: engine.Ledger(), store: store{
		log: map[uint64]*aggregate.Input{}, records: map[aggregate.Key][]uint64{}, batches: map[aggregate.Key][]byte{},
	}}
}

func (d *driver) apply(entry aggregate.Entry) aggregate.Result {
	in := aggregate.Read(entry)
	d.log[in.Sequence] = in
	for _, key := range in.Keys() {
		if d.ledger.Review(key) == nil {
			must(d.ledger.RestoreRecord(key, d.inputs(d.records[key], d.position)))
		}
	}
	result := must(d.ledger.Apply(in))
	d.position = in.Sequence
	for _, review := range result.Changed {
		if sequences := review.Sequences(); len(sequences) > len(d.records[review.Key()]) {
			d.records[review.Key()] = sequences
		}
	}
	for _, batch := range result.Batches {
		d.batches[batch.Key()] = must(json.Marshal(batch.State()))
	}
	return result
}

// restart goes back to a checkpoint with an empty memory. The records may be ahead of it.
func (d *driver) restart(position, rulebook uint64) {
	d.ledger, d.position = engine.Ledger(), position
	if rulebook != 0 {
		must(d.ledger.Apply(d.log[rulebook]))
	}
	for snapshot := range maps.Values(d.batches) {
		var state aggregate.BatchState
		must(0, json.Unmarshal(snapshot, &state))
		must(d.ledger.RestoreBatch(state, d.inputs(state.Sequences, state.Through)))
	}
}

func (d *driver) inputs(sequences []uint64, through uint64) (inputs []*aggregate.Input) {
	for _, sequence := range sequences {
		if sequence <= through {
			inputs = append(inputs, d.log[sequence])
		}
	}
	return inputs
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func eventEntry(sender, kind, id, subject, data string) aggregate.Entry {
	types := map[string]string{"opened": "review.opened", "cancelled": "review.cancelled"}
	if long, ok := types[kind]; ok {
		kind = long
	}
	body := fmt.Appendf(nil, `{"specversion":"1.0","id":%q,"source":"test","type":"gavel.%s.v1","subject":%q,"data":%s}`, id, kind, subject, data)
	return aggregate.Entry{Subject: "gavel.log.0.p." + sender, Body: body}
}

func tickEntry(tick aggregate.Tick) aggregate.Entry {
	tick.Pipeline = "p"
	return aggregate.Entry{Subject: "gavel.log.0." + aggregate.TickToken, Body: must(json.Marshal(tick))}
}

func rulebookEntry(pipeline string) aggregate.Entry {
	var p aggregate.Pipeline
	must(0, json.Unmarshal([]byte(pipeline), &p))
	book := engine.Rulebook(map[string]aggregate.Pipeline{"p": p})
	return aggregate.Entry{Subject: "gavel.log.0." + aggregate.RulebookToken, Body: must(json.Marshal(book))}
}

// releasedRulebookEntry is a rulebook as the first release wrote it.
func releasedRulebookEntry(pipeline string) aggregate.Entry {
	const versions = `{"arbitration":1,"panel":1,"synthesis":1,"triage":1,"vote":1}`
	body := fmt.Appendf(nil, `{"format":1,"versions":%s,"pipelines":{"p":%s}}`, versions, pipeline)
	return aggregate.Entry{Subject: "gavel.log.0." + aggregate.RulebookToken, Body: body}
}
