package publish

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/gavel/gavel/internal/broker/jsapi"
	"github.com/gavel/gavel/internal/broker/logreader"
	"github.com/gavel/gavel/internal/lib/lists"
)

func (r *Registry) bucketName() string { return r.namespace.String() + "_publishers" }

func (r *Registry) bucketStream() string { return "KV_" + r.bucketName() }

func (r *Registry) subject(key string) string { return "$KV." + r.bucketName() + "." + key }

func (r *Registry) put(ctx context.Context, key string, value any) error {
	_, err := r.write(ctx, key, value)
	return err
}

// bucketHistory is so large that it is never reached. Each write purges its key's earlier values instead.
//
// The server writes a purge to disk, but not the dropping of a value at the history limit. After a crash it rereads its
// files, and a dropped value would reappear if its key had been erased since.
const bucketHistory = jetstream.KeyValueMaxHistory

func (r *Registry) write(ctx context.Context, key string, value any, conditions ...jetstream.PublishOpt) (revision uint64, err error) {
	encoded, err := json.Marshal(value)
	if err != nil {
		return 0, err
	}
	msg := &nats.Msg{Subject: jsapi.WriteSubject(r.js, r.subject(key)), Header: nats.Header{jetstream.MsgRollup: {jetstream.MsgRollupSubject}}, Data: encoded}
	ack, err := r.js.PublishMsg(ctx, msg, conditions...)
	if err != nil {
		return 0, err
	}
	return ack.Sequence, nil
}

// get reads a key into value, from the stream's leader since a replica may lag. The revision is 0 if there is no such key.
func (r *Registry) get(ctx context.Context, key string, value any) (revision uint64, err error) {
	entry, err := logreader.Open(r.js, r.bucketStream()).Last(ctx, r.subject(key))
	if errors.Is(err, jetstream.ErrStreamNotFound) || errors.Is(err, logreader.ErrNotFound) {
		return 0, nil
	}
	// A key that was deleted by hand has an empty marker.
	if err != nil || len(entry.Body) == 0 {
		return 0, err
	}
	return entry.Sequence, json.Unmarshal(entry.Body, value)
}

// keys lists the keys that match a filter, in order. Unlike the client's own
// listing, it asks the stream's leader, makes no consumer and cannot end early.
func (r *Registry) keys(ctx context.Context, filter string) ([]string, error) {
	stream, err := r.js.Stream(ctx, r.bucketStream())
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	info, err := stream.Info(ctx, jetstream.WithSubjectFilter(r.subject(filter)))
	if err != nil {
		return nil, err
	}
	subjects := lists.SortedKeys(info.State.Subjects)
	return lists.Map(subjects, func(subject string) string { return strings.TrimPrefix(subject, r.subject("")) }), nil
}

// erase purges keys. A KV delete would leave markers, which Registry.keys would list.
func (r *Registry) erase(ctx context.Context, filters ...string) error {
	stream, err := r.js.Stream(ctx, r.bucketStream())
	for _, filter := range filters {
		if err == nil {
			err = stream.Purge(ctx, jetstream.WithPurgeSubject(r.subject(filter)))
		}
	}
	return err
}
