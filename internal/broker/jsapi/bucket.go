package jsapi

import (
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// Bucket returns the stream behind a key-value bucket that keeps this many values of each key.
func Bucket(name, description string, history uint8) Stream {
	return Stream{bucket: name, StreamConfig: jetstream.StreamConfig{
		Name: "KV_" + name, Description: description, Subjects: []string{"$KV." + name + ".>"}, MaxMsgsPerSubject: int64(history),
		AllowRollup: true, DenyDelete: true, AllowDirect: true, Discard: jetstream.DiscardNew,
	}}
}

// createBucket uses the KV API. In the two cases where that cannot work, it creates the same stream directly:
//
//   - The API always asks for a duplicate window of two minutes, and a server with a lower limit refuses that as invalid.
//   - The API first asks for the account's details. If the credential may not, the request times out.
func createBucket(ctx context.Context, js jetstream.JetStream, name string, config jetstream.StreamConfig) error {
	const invalidConfig, timeout = 10052, 2 * time.Second
	try, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	_, err := js.CreateKeyValue(try, jetstream.KeyValueConfig{
		Bucket: name, Description: config.Description, History: uint8(config.MaxMsgsPerSubject), Replicas: config.Replicas, MaxBytes: config.MaxBytes,
	})
	if Code(err) == invalidConfig || errors.Is(err, context.DeadlineExceeded) {
		_, err = js.CreateStream(ctx, config)
	}
	return err
}
