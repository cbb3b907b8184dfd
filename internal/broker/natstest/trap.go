package natstest

import (
	"bytes"
	"context"
	"net"
	"sync"
	"testing"

	"github.com/nats-io/nats.go"
)

// Trap freezes a connection just before it first writes some text, as if its process had been paused there.
type Trap struct {
	// Sprung is closed once the connection is frozen.
	Sprung <-chan struct{}
	// Release lets it go on. It may be called more than once.
	Release func()

	text     []byte
	spring   func()
	released chan struct{}
}

// NewTrap returns a trap for this text. The end of the test releases it.
func NewTrap(t testing.TB, text string) *Trap {
	sprung := make(chan struct{})
	released := make(chan struct{})
	trap := &Trap{
		Sprung: sprung, Release: sync.OnceFunc(func() { close(released) }),
		text: []byte(text), spring: sync.OnceFunc(func() { close(sprung) }), released: released,
	}
	context.AfterFunc(t.Context(), trap.Release)
	return trap
}

// Option sets the trap on a connection.
func (t *Trap) Option() nats.Option { return nats.SetCustomDialer(t) }

// Dial implements nats.CustomDialer.
func (t *Trap) Dial(network, address string) (net.Conn, error) {
	conn, err := net.Dial(network, address)
	if err != nil {
		return nil, err
	}
	return trapped{conn, t}, nil
}

type trapped struct {
	net.Conn
	trap *Trap
}

func (c trapped) Write(data []byte) (int, error) {
	if bytes.Contains(data, c.trap.text) {
		c.trap.spring()
		<-c.trap.released
	}
	return c.Conn.Write(data)
}
