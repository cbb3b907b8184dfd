package denial_test

import (
	"context"
	"errors"
	"testing"

	"github.com/nats-io/nats.go"

	"github.com/gavel/gavel/internal/broker/denial"
	"github.com/gavel/gavel/internal/broker/natstest"
)

func TestOnlyADenialThatStillHoldsExplainsATimeout(t *testing.T) {
	url := natstest.Start(t, `no_auth_user: u, authorization {users: [{user: u, password: p, permissions: {publish: {deny: secret}, subscribe: {deny: "_INBOX.>"}}}]}`).URL()
	conn := natstest.Connect(t, url)
	denied := func(call func() error) bool {
		watcher := denial.Watch(conn)
		if err := errors.Join(call(), conn.Flush()); err != nil {
			t.Fatal(err)
		}
		if err := watcher.Explain(context.Canceled); !errors.Is(err, context.Canceled) {
			t.Errorf("an error that is no timeout became %v", err)
		}
		return errors.Is(watcher.Explain(context.DeadlineExceeded), nats.ErrPermissionViolation)
	}
	for i, subject := range []string{"open", "secret", "open", "secret", "secret"} {
		if got := denied(func() error { return conn.Publish(subject, nil) }); got != (subject == "secret") {
			t.Errorf("call %d, to %s: denied is %v", i, subject, got)
		}
	}
	natstest.Must(conn.SubscribeSync(conn.NewInbox()))(t)
	if conn.Flush() != nil || !denied(func() error { return nil }) {
		t.Error("a connection that may hear no reply is not denied")
	}
}
