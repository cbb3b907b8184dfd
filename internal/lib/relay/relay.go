// Package relay stands between a client and a TCP server, so that a test can cut their connections.
package relay

import (
	"io"
	"net"
	"sync"
	"sync/atomic"
)

// Relay forwards connections to one server.
type Relay struct {
	// Host is the host and port to connect to in place of the server's.
	Host string

	listener net.Listener
	down     atomic.Bool
	open     sync.Map // of net.Conn
}

// Start listens on a free loopback port until Close.
func Start(server string) (*Relay, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	r := &Relay{Host: listener.Addr().String(), listener: listener}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go r.forward(client, server)
		}
	}()
	return r, nil
}

func (r *Relay) forward(client net.Conn, address string) {
	defer client.Close()
	// Register the connection before checking down, so that a concurrent SetDown cannot miss it.
	r.open.Store(client, nil)
	defer r.open.Delete(client)
	if r.down.Load() {
		return
	}
	server, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	go func() {
		defer server.Close()
		_, _ = io.Copy(server, client)
	}()
	_, _ = io.Copy(client, server)
}

// Cut closes every connection, and loses whatever is on its way.
func (r *Relay) Cut() {
	for client := range r.open.Range {
		_ = client.(net.Conn).Close()
	}
}

// SetDown cuts every connection and drops new ones, or lets them through again.
func (r *Relay) SetDown(down bool) {
	r.down.Store(down)
	if down {
		r.Cut()
	}
}

// Close ends the relay and its connections.
func (r *Relay) Close() {
	_ = r.listener.Close()
	r.SetDown(true)
}
