package embedded

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"net"
	"slices"
	"strconv"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/gavel/gavel/internal/broker/access"
)

// TLS names PEM files. The zero value is no TLS.
type TLS struct {
	Cert, Key string
	// ClientCA, if set, makes clients show a certificate.
	ClientCA string
}

// ownUser returns the user that this process connects as. If no users are configured, clients without credentials become
// this user too. So the streams are in the same account either way, and adding the first user does not hide the history.
func ownUser(o Options) access.User {
	own := access.User{Name: "(gavel)", Roles: []access.Role{access.Worker}}
	if len(o.Accounts.Users) > 0 {
		own.Password = rand.Text()
	}
	return own
}

func (s *instance) configure() (*server.Options, error) {
	o := s.options
	options := &server.Options{
		ServerName: "gavel", JetStream: true, StoreDir: o.Dir, SyncAlways: o.SyncAlways,
		NoSigs: true, DontListen: o.Listen == "",
	}
	for _, user := range s.users {
		if user.Password == "" && user.NKey == "" {
			return nil, fmt.Errorf("the NATS user %s has no password and no nkey; give it one", user.Name)
		}
	}
	accounts := o.Accounts
	accounts.Users = append(slices.Clone(s.users), s.own)
	if err := options.ProcessConfigString(accounts.SecretConfig()); err != nil {
		return nil, fmt.Errorf("set up the NATS users: %w", err)
	}
	if s.own.Password == "" {
		options.NoAuthUser = s.own.Name
	}
	if o.Listen == "" {
		return options, nil
	}
	var err error
	if options.Host, options.Port, err = listenAddress(o.Listen); err != nil {
		return nil, err
	}
	switch exposed := options.Host != "localhost" && !net.ParseIP(options.Host).IsLoopback(); {
	case exposed && s.own.Password == "":
		return nil, fmt.Errorf("anyone who can reach %s could write decisions; list who may connect under nats.users in the configuration, or listen on 127.0.0.1", o.Listen)
	case exposed && o.TLS == TLS{}:
		o.Logger.Warn("passwords and events cross the network unencrypted; set nats.tls in the configuration", "listen", o.Listen)
	}
	return options, applyTLS(o.TLS, options)
}

func applyTLS(t TLS, options *server.Options) (err error) {
	if t == (TLS{}) {
		return nil
	}
	options.TLS = true
	options.TLSVerify = t.ClientCA != ""
	options.TLSConfig, err = server.GenTLSConfig(&server.TLSConfigOpts{CertFile: t.Cert, KeyFile: t.Key, CaFile: t.ClientCA, Verify: options.TLSVerify})
	if err != nil {
		return fmt.Errorf("cannot use the files in nats.tls: %w", err)
	}
	return nil
}

func listenAddress(listen string) (host string, port int, err error) {
	host, digits, err := net.SplitHostPort(listen)
	if err == nil {
		port, err = strconv.Atoi(digits)
	}
	if err != nil || port < 0 || port > 65535 {
		return "", 0, fmt.Errorf("the address to listen on is %q; write it as HOST:PORT, such as 127.0.0.1:4222", listen)
	}
	return host, cmp.Or(port, server.RANDOM_PORT), nil
}
