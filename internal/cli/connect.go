package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/spf13/cobra"

	"github.com/gavel/gavel/consumer"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/broker/jsapi"
	"github.com/gavel/gavel/internal/cli/backend"
)

// connection is the flags of a command that connects. They and their
// environment variables are named as the nats tool names them.
type connection struct {
	url, prefix                 string
	creds, nkey, user, password string
	tlsCert, tlsKey, tlsCA      string
	tlsFirst                    bool
	inboxPrefix, domain         string
	// api and tokenFile reach the service over HTTP. See registerEither.
	api, tokenFile string
}

type connectionFlag struct {
	value            *string
	name, env, usage string
}

func (c *connection) flags() []connectionFlag {
	return []connectionFlag{
		{&c.url, "nats", "NATS_URL", "`URL` of the NATS server, or several with commas"},
		{&c.prefix, "prefix", "GAVEL_PREFIX", "`NAME` in place of \"gavel\" in subjects and streams"},
		{&c.creds, "creds", "NATS_CREDS", "credentials `FILE`"},
		{&c.nkey, "nkey", "NATS_NKEY", "NKey seed `FILE`"},
		{&c.user, "user", "NATS_USER", "user `NAME`, or a token"},
		{&c.password, "password", "NATS_PASSWORD", "the user's `PASSWORD`"},
		{&c.tlsCert, "tlscert", "NATS_CERT", "client certificate `FILE`"},
		{&c.tlsKey, "tlskey", "NATS_KEY", "the certificate's private key `FILE`"},
		{&c.tlsCA, "tlsca", "NATS_CA", "`FILE` of certificate authorities to trust"},
		{&c.inboxPrefix, "inbox-prefix", "NATS_INBOX_PREFIX", "`SUBJECT` to take replies under, in place of _INBOX"},
		{&c.domain, "js-domain", "NATS_JS_DOMAIN", "JetStream `DOMAIN` that has the streams, behind a leaf node"},
	}
}

func (c *connection) register(cmd *cobra.Command) {
	for _, f := range c.flags() {
		cmd.Flags().StringVar(f.value, f.name, "", f.usage+" ($"+f.env+")")
	}
	cmd.Flags().BoolVar(&c.tlsFirst, "tlsfirst", false, "start TLS before the server's greeting")
}

// readEnvironment fills in unset flags from the environment. The variables are not used as flag defaults, because --help would show secrets.
func (c *connection) readEnvironment() {
	for _, f := range c.flags() {
		*f.value = cmp.Or(*f.value, os.Getenv(f.env))
	}
}

// connectNATS connects to NATS, for a command that does not work over HTTP. The connection lasts until the command ends.
func (a *app) connectNATS(c *connection) (*backend.NATS, error) {
	conn, err := c.dial(nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}))
	if err != nil {
		return nil, err
	}
	cobra.OnFinalize(conn.Close)
	return backend.NewNATS(conn, events.Namespace(c.prefix), a.engine)
}

// connectReader is like connectNATS, but also returns a reader of reviews. prefix comes from the configuration file, and --prefix wins over it.
func (a *app) connectReader(ctx context.Context, c *connection, prefix events.Namespace) (*backend.NATS, *consumer.Reader, error) {
	c.readEnvironment()
	c.prefix = cmp.Or(c.prefix, string(prefix))
	s, err := a.connectNATS(c)
	if err != nil {
		return nil, nil, err
	}
	reader, err := s.Reader(ctx)
	return s, reader, err
}

// dial fails at once if no server answers. Once connected, it reconnects without limit.
func (c *connection) dial(options ...nats.Option) (*nats.Conn, error) {
	c.readEnvironment()
	if err := jsapi.CheckDomain(c.domain); err != nil {
		return nil, err
	}
	access, err := c.access()
	if err != nil {
		return nil, err
	}
	options = append(append(options, access...), nats.Name("gavel"), nats.MaxReconnects(-1),
		nats.ReconnectWait(250*time.Millisecond), nats.PingInterval(2*time.Second), nats.MaxPingsOutstanding(2))
	address := cmp.Or(c.url, nats.DefaultURL)
	conn, err := nats.Connect(address, options...)
	switch bad, invalid := errors.AsType[*url.Error](err); {
	case err == nil:
		return conn, jsapi.SetDomain(conn, c.domain)
	case invalid && strings.Contains(address, "@"):
		// Leave out the parser's error, which would quote part of the password.
		return nil, errors.New("the NATS URL is not valid; write it like nats://127.0.0.1:4222, and percent-encode the password in it or give that with --password")
	case invalid:
		return nil, fmt.Errorf("the NATS URL is not valid (%w); write it like nats://127.0.0.1:4222", bad.Err)
	case errors.Is(err, nats.ErrAuthorization):
		return nil, fmt.Errorf("the NATS server at %s did not accept the credentials; give them with --creds, --nkey, or --user and --password", withoutSecrets(address))
	case errors.Is(err, nats.ErrNoServers):
		return nil, fmt.Errorf("no NATS server answers at %s; start one with `gavel serve`, or name yours with --nats or NATS_URL", withoutSecrets(address))
	default:
		return nil, fmt.Errorf("cannot connect to %s: %w; check --nats and the TLS flags, or start a server with `gavel serve`", withoutSecrets(address), err)
	}
}

func (c *connection) access() (options []nats.Option, err error) {
	add := func(given bool, option nats.Option) {
		if given {
			options = append(options, option)
		}
	}
	for _, file := range [][2]string{{"creds", c.creds}, {"nkey", c.nkey}, {"tlscert", c.tlsCert}, {"tlskey", c.tlsKey}, {"tlsca", c.tlsCA}} {
		// Do not quote the value: the user may have given the secret itself instead of a path.
		if _, err := os.Stat(file[1]); file[1] != "" && err != nil {
			return nil, fmt.Errorf("cannot find the file that --%s or its environment variable names; check the path", file[0])
		}
	}
	add(c.creds != "", nats.UserCredentials(c.creds))
	add(c.user != "" && c.password != "", nats.UserInfo(c.user, c.password))
	add(c.user != "" && c.password == "", nats.Token(c.user))
	add(c.tlsCert != "" || c.tlsKey != "", nats.ClientCert(c.tlsCert, c.tlsKey))
	add(c.tlsCA != "", nats.RootCAs(c.tlsCA))
	add(c.tlsFirst, nats.TLSHandshakeFirst())
	add(c.inboxPrefix != "", nats.CustomInboxPrefix(c.inboxPrefix))
	if c.nkey != "" {
		option, err := nats.NkeyOptionFromSeed(c.nkey)
		if err != nil {
			return nil, fmt.Errorf("cannot read --nkey: %w", err)
		}
		options = append(options, option)
	}
	return options, nil
}

// withoutSecrets drops the user and password, or the token, from each URL.
func withoutSecrets(urls string) string {
	list := strings.Split(urls, ",")
	for i, address := range list {
		if at := strings.LastIndex(address, "@"); at >= 0 {
			list[i] = address[at+1:]
		}
	}
	return strings.Join(list, ",")
}
