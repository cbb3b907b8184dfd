package server_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/nats-io/nkeys"

	"github.com/gavel/gavel/client"
	"github.com/gavel/gavel/consumer"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/audit"
	"github.com/gavel/gavel/internal/broker/access"
	"github.com/gavel/gavel/internal/broker/natstest"
	"github.com/gavel/gavel/internal/server/servertest"
)

func accountLimits(limits string) string {
	return "accounts {A {users: [{user: u, password: p}], jetstream {" + limits + "}}}\nno_auth_user: u"
}

func serverLimits(limits string) string { return "jetstream {limits {" + limits + "}}" }

const unusedPublisher = "publishers: [{name: hook, webhook: {url: 'http://127.0.0.1:1/'}}]\n"

// exercise has a service decide more reviews than the tests' limits, and checks every way to read them.
func exercise(t *testing.T, conn *nats.Conn) {
	const reviews = 12
	var delivered atomic.Int64
	hook := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { delivered.Add(1) }))
	t.Cleanup(hook.Close)
	ctx := natstest.Context(t)
	s := natstest.Must(servertest.StartOn(t, conn, "pipelines: {p: {size: 1}}\npublishers: [{name: hook, webhook: {url: '"+hook.URL+"'}}]"))(t)
	for i := range reviews {
		verdict := events.Verdict{Judge: "j", Verdict: "approve", Reasoning: strings.Repeat("Sound. ", 8000)}
		natstest.Must(0, s.Client.Submit(ctx, "p", fmt.Sprint("r", i), verdict))(t)
	}
	natstest.Must(s.Client.Wait(ctx, "p", fmt.Sprint("r", reviews-1)))(t)
	reader := natstest.Must(consumer.NewReader(ctx, conn, "", s.Engine))(t)
	natstest.Eventually(t, func() error {
		if listed := len(natstest.Must(reader.List(ctx, consumer.Query{}))(t).Reviews); listed != reviews || delivered.Load() < reviews {
			return fmt.Errorf("%d reviews are listed and %d delivered", listed, delivered.Load())
		}
		return nil
	})
	if replay := natstest.Must(audit.Service(ctx, conn, "", audit.Options{Engine: s.Engine}))(t); replay.Same != reviews {
		t.Errorf("replay finds %+v", replay)
	}
	for _, path := range []string{"/v1/pipelines/p/reviews/r0/decision", "/v1/publishers"} {
		reply, err := http.DefaultClient.Do(natstest.Must(http.NewRequestWithContext(ctx, http.MethodGet, s.URL+path, nil))(t))
		if err != nil {
			t.Fatal(err)
		}
		body, _ := io.ReadAll(reply.Body)
		_ = reply.Body.Close()
		if reply.StatusCode != http.StatusOK {
			t.Errorf("%s answers %s", path, body)
		}
	}
}

func TestTheServiceFitsWithinLimits(t *testing.T) {
	for _, limits := range []string{
		serverLimits("max_request_batch: 3, max_ack_pending: 4, duplicate_window: 1s"),
		accountLimits("max_consumers: 16, max_ack_pending: 2, max_streams: 5, max_mem: 0") + "\n" + serverLimits("max_ack_pending: 4"),
		accountLimits("max_bytes_required: true"),
		accountLimits("max_bytes_required: true, max_file: 64MB, disk_max_stream_bytes: 16MB"),
		"max_payload: 64KB",
	} {
		t.Run(limits, func(t *testing.T) {
			t.Parallel()
			exercise(t, natstest.Connect(t, natstest.Start(t, limits).URL()))
		})
	}
}

// A vendor's account comes in a JWT, with its limits in a tier for each number of replicas.
func TestTheServiceFitsWithinATierOfAJWT(t *testing.T) {
	newKey := func(create func() (nkeys.KeyPair, error)) (nkeys.KeyPair, string) {
		pair := natstest.Must(create())(t)
		return pair, natstest.Must(pair.PublicKey())(t)
	}
	operator, operatorID := newKey(nkeys.CreateOperator)
	_, systemID := newKey(nkeys.CreateAccount)
	account, accountID := newKey(nkeys.CreateAccount)
	user, userID := newKey(nkeys.CreateUser)
	claims := jwt.NewAccountClaims(accountID)
	claims.Limits.JetStreamTieredLimits["R1"] = jwt.JetStreamLimits{DiskStorage: 64 << 20, Streams: 5, Consumer: 16, MaxAckPending: 100, MaxBytesRequired: true}
	server := natstest.Start(t, fmt.Sprintf("operator: %q, system_account: %s, resolver: MEMORY\nresolver_preload {%[2]s: %q, %s: %q}",
		natstest.Must(jwt.NewOperatorClaims(operatorID).Encode(operator))(t),
		systemID, natstest.Must(jwt.NewAccountClaims(systemID).Encode(operator))(t),
		accountID, natstest.Must(claims.Encode(operator))(t)))
	credential := nats.UserJWTAndSeed(natstest.Must(jwt.NewUserClaims(userID).Encode(account))(t), string(natstest.Must(user.Seed())(t)))
	exercise(t, natstest.Connect(t, server.URL(), credential))
}

func TestALimitThatIsTooLowIsNamed(t *testing.T) {
	for _, c := range []struct{ limits, configuration, want string }{
		{"max_streams: 3", "", "max_streams"},
		{"max_streams: 4", unusedPublisher, "max_streams"},
		{"max_consumers: 1", "publishers: [{name: a, webhook: {url: 'http://127.0.0.1:1/'}}, {name: b, webhook: {url: 'http://127.0.0.1:1/'}}]", "max_consumers"},
		{"max_file: 8MB", "storage: {max_bytes: {log: 9MiB}}", "max_file"},
		{"disk_max_stream_bytes: 8MB", "storage: {max_bytes: {reviews: 9MiB}}", "disk_max_stream_bytes"},
	} {
		conn := natstest.Connect(t, natstest.Start(t, accountLimits(c.limits)).URL())
		if _, err := servertest.StartOn(t, conn, c.configuration); !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("with %s, the error is %v", c.limits, err)
		}
	}
}

func TestTheStreamsHaveTheirSizesAndNeverShrinkBelowTheirEvents(t *testing.T) {
	conn, ctx := natstest.Connect(t, natstest.Start(t, accountLimits("max_bytes_required: true")).URL()), natstest.Context(t)
	js := natstest.Must(jetstream.New(conn))(t)
	const sizes = "storage: {max_bytes: {log: 9MiB, decisions: 2MiB, notices: 3MiB, reviews: 4MiB, publishers: 5MiB}}"
	natstest.Must(servertest.StartOn(t, conn, unusedPublisher+sizes))(t).Stop()
	for range 4 {
		natstest.Must(js.Publish(ctx, "gavel.in.p.j", make([]byte, 400_000)))(t)
	}
	if err := consumer.Provision(ctx, conn, consumer.Storage{LogBytes: 1 << 20}); !strings.Contains(fmt.Sprint(err), "could delete events") {
		t.Errorf("shrinking the log below its events gives %v", err)
	}
	natstest.Must(0, consumer.Provision(ctx, conn, consumer.Storage{LogBytes: 6 << 20}))(t)
	for stream, want := range map[string]int64{"GAVEL_LOG": 6, "GAVEL_DECISIONS": 2, "GAVEL_NOTICES": 3, "KV_gavel_reviews": 4, "KV_gavel_publishers": 5} {
		if have := natstest.Must(js.Stream(ctx, stream))(t).CachedInfo().Config.MaxBytes; have != want<<20 {
			t.Errorf("%s may hold %d bytes, want %d MiB", stream, have, want)
		}
	}
}

// The leaf nodes have JetStream too, so a call that lacks the domain goes to the wrong server.
func TestTheServiceAndATeamWorkBehindLeafNodes(t *testing.T) {
	const secret = "the-same-for-every-user"
	ctx := natstest.Context(t)
	address := natstest.FreeAddress(t).String()
	accounts := access.Accounts{Users: []access.User{
		{Name: "worker", Password: secret, Roles: []access.Role{access.Worker}},
		{Name: "team", Password: secret, Roles: []access.Role{access.Subscriber}, Pipelines: []string{"p"}},
	}}
	natstest.Start(t, fmt.Sprintf("server_name: hub, jetstream {domain: hub}, leafnodes {listen: %q}\n%s", address, accounts.SecretConfig()))
	behindLeaf := func(user string) *nats.Conn {
		leaf := natstest.Start(t, fmt.Sprintf(`server_name: %[1]s, jetstream {domain: %[1]s}, leafnodes {remotes: [{url: "nats://%[1]s:%s@%s"}]}`, user, secret, address))
		conn := natstest.Connect(t, leaf.URL())
		natstest.Eventually(t, func() error {
			_, err := conn.RequestWithContext(ctx, "$JS.hub.API.INFO", nil)
			return err
		})
		return conn
	}
	worker := behindLeaf("worker")
	natstest.Must(0, consumer.UseDomain(worker, "hub"))(t)
	exercise(t, worker)
	if local := natstest.Must(natstest.Must(jetstream.New(worker))(t).AccountInfo(ctx))(t); local.Streams > 0 {
		t.Errorf("the leaf node has %d streams", local.Streams)
	}

	team := behindLeaf("team")
	natstest.Must(natstest.Must(client.New(team, client.Options{Domain: "hub"}))(t).Wait(ctx, "p", "r0"))(t)
	durable := natstest.Must(natstest.Must(jetstream.NewWithDomain(team, "hub"))(t).CreateConsumer(ctx, "GAVEL_DECISIONS", jetstream.ConsumerConfig{Durable: "d"}))(t)
	natstest.Must(0, natstest.Must(durable.Next())(t).DoubleAck(ctx))(t)
}
