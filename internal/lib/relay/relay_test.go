package relay

import (
	"io"
	"net"
	"testing"
)

func startEcho(t *testing.T) (address string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go func() {
				defer conn.Close()
				_, _ = io.Copy(conn, conn)
			}()
		}
	}()
	return listener.Addr().String()
}

func echoes(conn net.Conn) bool {
	_, _ = conn.Write([]byte("x"))
	_, err := conn.Read(make([]byte, 1))
	return err == nil
}

// The tests of outages would pass without any outage if the relay let traffic through.
func TestAnOutageEndsOldConnectionsAndDropsNewOnes(t *testing.T) {
	r, err := Start(startEcho(t))
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	dial := func() net.Conn {
		conn, err := net.Dial("tcp", r.Host)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = conn.Close() })
		return conn
	}
	old := dial()
	if !echoes(old) {
		t.Fatal("nothing is forwarded")
	}
	r.SetDown(true)
	if echoes(old) || echoes(dial()) {
		t.Error("traffic passes during the outage")
	}
	r.SetDown(false)
	if !echoes(dial()) {
		t.Error("nothing is forwarded after the outage")
	}
}
