package store

import (
	"context"
	"fmt"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/internal/broker/denial"
	"github.com/gavel/gavel/internal/broker/jsapi"
)

// checkServer refuses a server without subject transforms and stream metadata.
func checkServer(conn *nats.Conn) error {
	var major, minor int
	version := conn.ConnectedServerVersion()
	if _, err := fmt.Sscanf(version, "%d.%d", &major, &minor); err == nil && (major < 2 || major == 2 && minor < 10) {
		return fmt.Errorf("the NATS server is version %s, which is too old; gavel needs 2.10 or later", version)
	}
	return nil
}

// CheckPermissions tests at startup that the workers' private subjects are allowed, because later a denied call would
// only time out. The test messages name a stream that does not exist, so none of them is stored.
func CheckPermissions(ctx context.Context, js jetstream.JetStream, l Layout) error {
	conn := js.Conn()
	denials := denial.Watch(conn)
	for _, subject := range []string{l.MembersSubject(), l.SyncSubject(0)} {
		sub, err := conn.SubscribeSync(subject)
		if err != nil {
			return err
		}
		_ = sub.Unsubscribe()
	}
	for _, subject := range []string{l.MembersSubject(), l.Control(0, aggregate.TickToken), l.CheckpointSubject(0)} {
		if err := conn.PublishMsg(&nats.Msg{Subject: jsapi.WriteSubject(js, subject), Header: nats.Header{jetstream.ExpectedStreamHeader: {"-"}}}); err != nil {
			return err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, WriteTimeout)
	defer cancel()
	_ = conn.FlushWithContext(ctx) // a slow server is no reason not to start
	return Explain("work on the log", denials.Err())
}
