package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/signal"
	"syscall"

	"github.com/nats-io/nats.go"
	"github.com/spf13/cobra"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/broker/embedded"
	"github.com/gavel/gavel/internal/config"
	"github.com/gavel/gavel/internal/lib/gcpace"
	"github.com/gavel/gavel/internal/server"
)

type serveFlags struct {
	connection
	logging
	config                   configFile
	data, listen, sync, http string
	roles                    []string
	replicas                 int
}

func (a *app) serveCommand() *cobra.Command {
	var f serveFlags
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the service",
		Long: `Run the service until it is interrupted, then finish the work in progress and exit.

With no flags it embeds a NATS server on loopback and writes every event to disk
before acknowledging it. With --nats it uses your server, creates the streams that
it needs, and shares the work with every other gavel that runs against it.

SIGHUP reloads the configuration file's pipelines, tokens, users and publishers.`,
		Example: `  gavel serve
  gavel serve --config gavel.yaml --data /var/lib/gavel
  gavel serve --nats nats://nats-1:4222,nats://nats-2:4222 --creds worker.creds --replicas 3`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			// A flag for the embedded server wins over NATS_URL, because that variable may be set only for the client commands.
			own := cmd.Flags().Changed("data") || cmd.Flags().Changed("listen") || cmd.Flags().Changed("sync")
			named := f.url != ""
			f.readEnvironment()
			if own && !named {
				f.url = ""
			}
			if !cmd.Flags().Changed("listen") {
				f.listen = cmp.Or(os.Getenv("GAVEL_LISTEN"), f.listen)
			}
			if !cmd.Flags().Changed("http") {
				f.http = cmp.Or(os.Getenv("GAVEL_HTTP_LISTEN"), f.http)
			}
			return a.serve(cmd.Context(), &f)
		},
	}
	f.config.register(cmd)
	cmd.Flags().StringVar(&f.data, "data", "", "`DIR` of the embedded server's store (default: gavel in your data folder)")
	cmd.Flags().StringVar(&f.listen, "listen", "127.0.0.1:4222", "`HOST:PORT` of the embedded server ($GAVEL_LISTEN)")
	cmd.Flags().StringVar(&f.sync, "sync", "always", "`WHEN` the embedded server writes to disk: always, or interval, which is faster but can lose 2 minutes in a power cut")
	cmd.Flags().StringVar(&f.http, "http", "127.0.0.1:8080", "`HOST:PORT` of the HTTP API, the console and the health checks ($GAVEL_HTTP_LISTEN)")
	cmd.Flags().StringSliceVar(&f.roles, "roles", []string{"aggregate", "publish", "http"}, "the `ROLES` of this process")
	cmd.Flags().IntVar(&f.replicas, "replicas", 0, "keep each stream on `N` servers of a cluster")
	f.connection.register(cmd)
	f.logging.register(cmd)
	return cmd
}

func (a *app) serve(ctx context.Context, f *serveFlags) (err error) {
	gcpace.Keep()
	// A SIGHUP that comes during the start waits here, and does not end the process.
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	defer signal.Stop(hangups)
	logger, badLog := f.logger()
	roles, badRoles := server.ParseRoles(f.roles)
	c, badConfig := a.loadForService(f)
	if err := cmp.Or(badLog, badRoles, badConfig); err != nil {
		return err
	}
	o := server.Options{Engine: a.engine, Version: version(), Logger: logger, Roles: roles, Config: c}
	address, stop, err := f.open(ctx, &o)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, stop()) }()
	s, err := server.New(ctx, o)
	if err != nil && ctx.Err() != nil {
		o.Logger.Info("stopped before it was ready", "error", err)
		return nil
	}
	if err != nil {
		return err
	}
	go func() {
		if s.WaitReady(ctx) == nil {
			o.Logger.Info("ready", "nats", address, "http", "http://"+o.Listener.Addr().String(), "roles", f.roles, "version", version())
		}
	}()
	defer a.reloadOn(ctx, hangups, f, s)()
	if err := s.Run(ctx); err != nil {
		return err
	}
	o.Logger.Info("stopped")
	return nil
}

// loadForService reads the configuration file, and overrides its values with the flags.
func (a *app) loadForService(f *serveFlags) (*config.Config, error) {
	c, err := a.load(&f.config)
	if err != nil {
		return nil, err
	}
	storage := &c.Storage
	storage.Prefix = cmp.Or(events.Namespace(f.prefix), storage.Prefix)
	storage.Replicas = cmp.Or(f.replicas, storage.Replicas)
	return c, nil
}

// open sets the NATS connection and the HTTP listener in o. It returns the NATS server's address.
func (f *serveFlags) open(ctx context.Context, o *server.Options) (address string, stop func() error, err error) {
	address, stop, err = f.broker(o)
	if err != nil {
		return "", nil, err
	}
	o.Listener, err = new(net.ListenConfig).Listen(ctx, "tcp", f.http)
	if err != nil {
		return "", nil, errors.Join(fmt.Errorf("cannot serve HTTP: %w; choose another address with --http", err), stop())
	}
	return address, stop, nil
}

// broker connects to the outside server, or starts the embedded one.
func (f *serveFlags) broker(o *server.Options) (address string, stop func() error, err error) {
	log := o.Logger
	if f.sync != "always" && f.sync != "interval" {
		return "", nil, fmt.Errorf("--sync is %q; choose always or interval", f.sync)
	}
	handlers := []nats.Option{
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { log.Warn("NATS reports an error", "error", err) }),
		nats.ReconnectHandler(func(c *nats.Conn) { log.Info("connected to NATS again", "server", c.ConnectedAddr()) }),
		nats.DisconnectErrHandler(func(_ *nats.Conn, err error) {
			if err != nil {
				log.Warn("lost the connection to NATS", "error", err)
			}
		}),
	}
	if f.url != "" {
		o.Conn, err = f.dial(handlers...)
		return withoutSecrets(f.url), func() error { o.Conn.Close(); return nil }, err
	}
	if f.data == "" {
		if f.data, err = embedded.DefaultDir(); err != nil {
			return "", nil, err
		}
	}
	broker, err := embedded.Start(embedded.Options{
		Dir: f.data, Listen: f.listen, SyncAlways: f.sync == "always", Logger: log,
		Accounts: server.Accounts(o.Config), TLS: embedded.TLS(o.Config.NATS.TLS),
	})
	if err != nil {
		return "", nil, err
	}
	o.SetUsers = broker.SetUsers
	o.BatchWrites = new(f.sync == "always")
	log.Info("embedded NATS server started", "data", f.data, "sync", f.sync)
	o.Conn, err = broker.Connect(handlers...)
	if err != nil {
		return "", nil, errors.Join(err, broker.Close())
	}
	return broker.URL(), func() error { o.Conn.Close(); return broker.Close() }, nil
}
