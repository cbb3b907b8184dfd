package embedded

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"log/slog"
	"math/big"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/nats-io/nkeys"

	"github.com/gavel/gavel/internal/broker/access"
	"github.com/gavel/gavel/internal/broker/natstest"
)

const (
	loopback = "127.0.0.1:0"
	password = `a "long" $pass\word`
)

var oneWorker = access.Accounts{Users: []access.User{{Name: "w", Password: password, Roles: []access.Role{access.Worker}}}}

func start(t *testing.T, o Options) *instance {
	t.Helper()
	s := natstest.Must(Start(o))(t)
	t.Cleanup(func() { _ = s.Close() })
	return s.(*instance)
}

func jetStream(t *testing.T, s Server) jetstream.JetStream {
	t.Helper()
	conn := natstest.Must(s.Connect())(t)
	t.Cleanup(conn.Close)
	return natstest.Must(jetstream.New(conn))(t)
}

func try(url string, options ...nats.Option) error {
	conn, err := nats.Connect(url, append(options, nats.Timeout(time.Minute))...)
	conn.Close()
	return err
}

// It asks only for the settings, so that a broken guard would still open no port.
func TestBeyondLoopbackItNeedsUsers(t *testing.T) {
	for listen, exposed := range map[string]bool{
		":4222": true, "0.0.0.0:4222": true, "[::]:4222": true, "192.0.2.1:4222": true, "localhost.example:4222": true,
		"127.0.0.1:4222": false, "[::1]:4222": false, "localhost:4222": false,
	} {
		for _, accounts := range []access.Accounts{{}, oneWorker} {
			o := Options{Listen: listen, Accounts: accounts, Logger: slog.New(slog.DiscardHandler)}
			_, err := (&instance{options: o, own: ownUser(o)}).configure()
			if refused := err != nil && strings.Contains(err.Error(), "nats.users"); refused != (exposed && accounts.Users == nil) {
				t.Errorf("%s with %d users: %v", listen, len(accounts.Users), err)
			}
		}
	}
}

func TestAFailedStartSaysWhy(t *testing.T) {
	dir := t.TempDir()
	taken := strings.TrimPrefix(start(t, Options{Dir: dir, Listen: loopback}).URL(), "nats://")
	for want, o := range map[string]Options{
		"another gavel":          {Dir: dir},
		"address already in use": {Dir: t.TempDir(), Listen: taken},
		"HOST:PORT":              {Dir: t.TempDir(), Listen: "4222"},
		"nats.tls":               {Dir: t.TempDir(), Listen: loopback, TLS: TLS{Cert: "missing.pem", Key: "missing.pem"}},
		"no password":            {Dir: t.TempDir(), Accounts: access.Accounts{Users: []access.User{{Name: "w", Roles: []access.Role{access.Worker}}}}},
	} {
		if _, err := Start(o); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v, want %q", err, want)
		}
	}
}

func TestUsersShutOthersOutAndKeepTheHistory(t *testing.T) {
	o := Options{Dir: t.TempDir(), Listen: loopback}
	open := start(t, o)
	natstest.Must(natstest.Must(jetstream.New(natstest.Connect(t, open.URL())))(t).CreateStream(t.Context(), jetstream.StreamConfig{Name: "kept"}))(t)
	if err := open.Close(); err != nil {
		t.Fatal(err)
	}
	key := natstest.Must(nkeys.CreateUser())(t)
	public := natstest.Must(key.PublicKey())(t)
	o.Accounts.Users = []access.User{oneWorker.Users[0], {Name: "k", NKey: public, Roles: []access.Role{access.Worker}}}
	s := start(t, o)
	for _, login := range []nats.Option{nats.UserInfo("w", password), nats.Nkey(public, key.Sign)} {
		natstest.Must(natstest.Must(jetstream.New(natstest.Connect(t, s.URL(), login)))(t).Stream(t.Context(), "kept"))(t)
	}
	for i, login := range []nats.Option{nats.Name("anonymous"), nats.UserInfo("w", "wrong"), nats.UserInfo(s.own.Name, ""), nats.Nkey(public, natstest.Must(nkeys.CreateUser())(t).Sign)} {
		if err := try(s.URL(), login); !errors.Is(err, nats.ErrAuthorization) {
			t.Errorf("stranger %d: %v", i, err)
		}
	}
}

// certificate writes one that is its own authority, for a server or a client.
func certificate(t *testing.T) (cert, key string) {
	private := natstest.Must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))(t)
	template := &x509.Certificate{
		SerialNumber: big.NewInt(1), NotAfter: time.Now().Add(time.Hour), IsCA: true, BasicConstraintsValid: true, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
	}
	write := func(kind string, der []byte) string {
		path := filepath.Join(t.TempDir(), "pem")
		natstest.Must(0, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600))(t)
		return path
	}
	return write("CERTIFICATE", natstest.Must(x509.CreateCertificate(rand.Reader, template, template, private.Public(), private))(t)),
		write("PRIVATE KEY", natstest.Must(x509.MarshalPKCS8PrivateKey(private))(t))
}

func TestTLSAndClientCertificates(t *testing.T) {
	cert, key := certificate(t)
	clientCert, clientKey := certificate(t)
	s := start(t, Options{Dir: t.TempDir(), Listen: loopback, Accounts: oneWorker, TLS: TLS{Cert: cert, Key: key, ClientCA: clientCert}})
	login, trust, shown := nats.UserInfo("w", password), nats.RootCAs(cert), nats.ClientCert(clientCert, clientKey)
	if err := try(s.URL(), login, trust, shown); err != nil {
		t.Fatal(err)
	}
	for lacking, options := range map[string][]nats.Option{"a password": {trust, shown}, "trust": {login, shown}, "a certificate": {login, trust}} {
		if try(s.URL(), options...) == nil {
			t.Errorf("a client without %s got in", lacking)
		}
	}
	natstest.Must(jetStream(t, s).AccountInfo(t.Context()))(t)
}

// The server stops JetStream like this when a write fails for lack of space.
func TestItComesBackAfterJetStreamHasStopped(t *testing.T) {
	s := start(t, Options{Dir: t.TempDir(), Listen: loopback})
	js, url := jetStream(t, s), s.URL()
	natstest.Must(js.CreateStream(t.Context(), jetstream.StreamConfig{Name: "log"}))(t)
	natstest.Must(js.Publish(t.Context(), "log", nil))(t)
	natstest.Must(0, s.nats.Load().ShutdownJetStream())(t)
	natstest.Eventually(t, func() error {
		ack, err := js.Publish(t.Context(), "log", nil)
		if err == nil && ack.Sequence < 2 {
			t.Fatal("the first message is lost")
		}
		return err
	})
	if err := try(url); err != nil {
		t.Errorf("at the old address: %v", err)
	}
}
