// Package httpapi is gavel's HTTP API, which schemas/openapi.yaml describes.
//
// It keeps no state of its own: it writes to the log as any client does, and
// reads what the workers have stored, so any number of processes can serve it.
package httpapi

import (
	"context"
	"log/slog"
	"net/http"
	"strings"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/semaphore"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/client"
	"github.com/gavel/gavel/consumer"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/agent/inbox"
	"github.com/gavel/gavel/internal/broker/bulk"
	"github.com/gavel/gavel/internal/broker/jsapi"
	"github.com/gavel/gavel/internal/broker/logreader"
	"github.com/gavel/gavel/internal/config"
	"github.com/gavel/gavel/internal/publish"
)

// Options are what the API needs. All are required, and the streams must exist.
type Options struct {
	Conn   *nats.Conn
	Engine *aggregate.Engine
	Config *config.Config
	Logger *slog.Logger
}

// API answers the requests under /v1/.
type API struct {
	Options
	js         jetstream.JetStream
	ns         events.Namespace
	log        *bulk.Publisher
	client     *client.Client
	reader     *consumer.Reader
	inbox      inbox.Inbox
	publishers *publish.Registry
	tokens     tokens
	telemetry  telemetry
	mux        *http.ServeMux

	decisions, notices *logreader.Stream
	frames             *frameCache
	tails              tails

	// These four are semaphores. Each limits how many requests of its kind are in progress. See limits.go.
	waits                    chan struct{}
	rebuilds, batches, scans *semaphore.Weighted
	stopping                 context.Context
	stop                     context.CancelFunc
}

// New returns the API. Put it behind a Guard.
func New(ctx context.Context, o Options) (a *API, err error) {
	a = &API{
		Options: o, ns: o.Config.Storage.Prefix, telemetry: newTelemetry(),
		mux: http.NewServeMux(), waits: make(chan struct{}, maxWaits), batches: semaphore.NewWeighted(batchesAtOnce),
		rebuilds: semaphore.NewWeighted(rebuildsAtOnce), scans: semaphore.NewWeighted(scansAtOnce),
	}
	a.SetTokens(o.Config.HTTP.Tokens)
	if a.js, err = jsapi.New(o.Conn, jetstream.WithPublishAsyncMaxPending(batchesAtOnce*maxBatchEvents), jetstream.WithPublishAsyncTimeout(storeTimeout)); err != nil {
		return nil, err
	}
	if a.client, err = client.New(o.Conn, client.Options{Namespace: a.ns}); err != nil {
		return nil, err
	}
	if a.reader, err = consumer.NewReader(ctx, o.Conn, a.ns, o.Engine); err != nil {
		return nil, err
	}
	a.inbox = inbox.Inbox{Client: a.client, Reader: a.reader, People: o.Config.People}
	a.log = bulk.New(o.Conn)
	a.publishers = publish.NewRegistry(a.js, a.ns)
	a.stopping, a.stop = context.WithCancel(context.WithoutCancel(ctx))
	a.decisions = logreader.Open(a.js, a.ns.DecisionStream())
	a.notices = logreader.Open(a.js, a.ns.NoticeStream())
	a.tails.open = map[string]*tail{}
	a.frames = newFrameCache(a.stopping, o.Logger)
	for _, r := range a.routes() {
		a.mux.HandleFunc(r.pattern, func(w http.ResponseWriter, req *http.Request) { a.serve(r, w, req) })
	}
	a.mux.HandleFunc("/", a.noRoute)
	return a, nil
}

// Run returns when ctx ends, and ends the waits and streams, which would hold up a shutdown.
func (a *API) Run(ctx context.Context) error {
	<-ctx.Done()
	a.stop()
	return nil
}

// ServeHTTP implements http.Handler.
func (a *API) ServeHTTP(w http.ResponseWriter, r *http.Request) { a.mux.ServeHTTP(w, r) }

func (a *API) serve(route route, w http.ResponseWriter, r *http.Request) {
	c := &call{w: w, r: r, ctx: r.Context()}
	defer a.telemetry.observe(c, route)()
	w.Header().Set("Cache-Control", "no-store")
	if !route.waits {
		var cancel context.CancelFunc
		c.ctx, cancel = context.WithTimeout(c.ctx, callTimeout)
		defer cancel()
	}
	err := a.authorize(c, route)
	if err == nil {
		err = c.parse(route)
	}
	if err == nil {
		err = route.handle(c)
	}
	if err == nil || c.status != 0 || r.Context().Err() != nil {
		return
	}
	p := problemFor(err)
	if p.Code == codeUnavailable {
		a.Logger.Warn("an HTTP request failed", "route", route.pattern, "error", err)
	}
	c.status = p.Status
	p.write(w)
}

func (a *API) noRoute(w http.ResponseWriter, r *http.Request) {
	var allowed []string
	for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodDelete} {
		probe := *r
		probe.Method = method
		if _, pattern := a.mux.Handler(&probe); pattern != "/" {
			allowed = append(allowed, method)
		}
	}
	if len(allowed) == 0 {
		problemf(http.StatusNotFound, "no_route", "there is no such route; /v1/openapi.yaml lists them, and a review id in a path needs percent-encoding, such as %%2F for /").write(w)
		return
	}
	w.Header().Set("Allow", strings.Join(allowed, ", "))
	problemf(http.StatusMethodNotAllowed, "no_route", "this route takes %s", strings.Join(allowed, " or ")).write(w)
}
