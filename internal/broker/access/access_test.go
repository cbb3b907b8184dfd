package access_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/client"
	"github.com/gavel/gavel/consumer"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/broker/access"
	"github.com/gavel/gavel/internal/broker/embedded"
	"github.com/gavel/gavel/internal/broker/natstest"
	"github.com/gavel/gavel/internal/workflow/inprocess"
)

const password = "the same for every user"

func user(name, as string, roles ...access.Role) access.User {
	return access.User{Name: name, As: as, Password: password, Roles: roles, Pipelines: []string{"ours"}}
}

// site is the service with a user for each role in the pipeline "ours". The pipeline "theirs" has a decision.
type site struct {
	*inprocess.Service
	users []access.User
	t     *testing.T
	ctx   context.Context
	js    jetstream.JetStream
}

func newSite(t *testing.T) *site {
	t.Parallel()
	accounts := access.Accounts{Users: []access.User{
		user("judge", "GPT-4.1 mini", access.Judge), user("ci", "", access.Pipeline), user("chat", "", access.Subscriber),
		user("alice", "", access.Authority), user("bot", "", "implementer"),
		{Name: "rival", Password: password, Roles: []access.Role{access.Subscriber}, Pipelines: []string{"theirs"}},
		{Name: "audit", Password: password, Roles: []access.Role{access.Auditor}},
		{Name: "everywhere", Password: password, Roles: []access.Role{access.Pipeline, access.Judge}},
	}}
	for i, u := range accounts.Users {
		natstest.Must(0, u.Check(accounts.Users[:i]))(t)
	}
	s := &site{users: accounts.Users, t: t, ctx: natstest.Context(t)}
	vote := aggregate.Pipeline{Settings: events.Settings{Policy: "vote", Size: 1}}
	s.Service = natstest.Must(inprocess.Start(s.ctx, inprocess.Options{
		Options:   embedded.Options{Dir: t.TempDir(), Listen: "127.0.0.1:0", Accounts: accounts},
		Pipelines: map[string]aggregate.Pipeline{"ours": vote, "theirs": vote},
	}))(t)
	t.Cleanup(func() { _ = s.Close() })
	s.js = natstest.Must(jetstream.New(s.Conn))(t)
	natstest.Must(0, s.Client.Submit(s.ctx, "theirs", "secret", events.Verdict{Judge: "other", Verdict: "yes"}))(t)
	natstest.Must(s.Reader.Show(s.ctx, "theirs", "secret"))(t)
	natstest.Must(s.js.CreateConsumer(s.ctx, "GAVEL_DECISIONS", jetstream.ConsumerConfig{Durable: "publisher-chat"}))(t)
	return s
}

func (s *site) connect(name string) *nats.Conn {
	return natstest.Connect(s.t, s.Server.URL(), nats.UserInfo(name, password))
}

func (s *site) as(name string) *client.Client {
	return natstest.Must(client.New(s.connect(name), client.Options{}))(s.t)
}

func TestEachRoleDoesItsWork(t *testing.T) {
	s := newSite(t)
	ci, ctx := s.as("ci"), s.ctx
	opened := events.Opened{Settings: events.Settings{Policy: "triage"}, Items: []events.Item{{ID: "a"}}}
	natstest.Must(0, ci.Open(ctx, "ours", "a/b#1.2", opened))(t)
	natstest.Must(0, s.as("judge").Submit(ctx, "ours", "a/b#1.2", events.Verdict{Judge: "GPT-4.1 mini", Items: map[string]events.ItemVerdict{"a": {Verdict: "yes", Reasoning: "Sound."}}}))(t)
	natstest.Must(ci.Wait(ctx, "ours", "a/b#1.2"))(t)
	bot := s.as("bot")
	for request, err := range bot.Requests(ctx, "ours", client.FromStart) {
		answer := events.Answer{Request: natstest.Must(request, err)(t).Data.Request, Items: map[string]events.Choice{"a": {Choice: "implemented"}}}
		natstest.Must(0, bot.Answer(ctx, "ours", "a/b#1.2", events.RoleImplementer, answer))(t)
		break
	}
	natstest.Must(ci.WaitClosed(ctx, "ours", "a/b#1.2"))(t)
	natstest.Must(0, s.as("alice").Override(ctx, "ours", "a/b#1.2", events.Override{By: "alice", Gate: events.GateFail, Reason: "Not now."}))(t)

	for _, reader := range []struct{ name, pipeline, first string }{{"chat", "ours", "a/b#1.2"}, {"everywhere", "", "secret"}, {"audit", "theirs", "secret"}} {
		for stored, err := range s.as(reader.name).Decisions(ctx, reader.pipeline, client.FromStart) {
			if review := natstest.Must(stored, err)(t).Data.Review; review != reader.first {
				t.Errorf("%s reads %s first", reader.name, review)
			}
			break
		}
	}
	natstest.Must(0, s.as("everywhere").Submit(ctx, "theirs", "r", events.Verdict{Judge: "everywhere", Verdict: "yes"}))(t)
	auditor := natstest.Must(consumer.NewReader(ctx, s.connect("audit"), "", s.Engine))(t)
	natstest.Must(auditor.Show(ctx, "theirs", "r"))(t)
	if page := natstest.Must(auditor.List(ctx, consumer.Query{}))(t); len(page.Reviews) != 3 {
		t.Errorf("the auditor lists %d reviews", len(page.Reviews))
	}
}

// guarded are subjects that no judge may write to.
var guarded = []string{
	"gavel.in.ours.other", "gavel.in.ours.pipeline", "gavel.in.ours.owner", "gavel.in.ours.authority.alice", "gavel.in.theirs.GPT-4.1%20mini",
	"gavel.in.ours.GPT-4.1%20mini.x", "gavel.in.*.GPT-4.1%20mini", "gavel.decision.ours.r", "gavel.closed.ours.r", "gavel.amended.ours.r",
	"gavel.log.0.tick", "gavel.log.0.settings", "$KV.gavel_reviews.0.ours.x",
}

// watchGuarded returns a check that no stream has taken a message on a guarded subject since.
func (s *site) watchGuarded() func() {
	stored := func() (found []string) {
		for name := range s.js.StreamNames(s.ctx).Name() {
			for subject, count := range natstest.Must(natstest.Must(s.js.Stream(s.ctx, name))(s.t).Info(s.ctx, jetstream.WithSubjectFilter(">")))(s.t).State.Subjects {
				// All that may grow is the judge's own subject, its refusals, and the checkpoints.
				if own := strings.HasSuffix(subject, ".ours.GPT-4.1%20mini"); !own && !strings.HasSuffix(subject, ".checkpoint") {
					found = append(found, fmt.Sprint(subject, " ", count))
				}
			}
		}
		slices.Sort(found)
		return found
	}
	before := stored()
	return func() {
		s.t.Helper()
		// A refusal's receipt shows that the server and the worker have been through all that was sent before.
		if _, err := s.as("judge").Send(s.ctx, "ours", "GPT-4.1 mini", events.Event{}); !errors.As(err, new(*events.Refusal)) {
			s.t.Fatal(err)
		}
		if after := stored(); !slices.Equal(before, after) {
			s.t.Errorf("the streams held\n%v\nand now hold\n%v", before, after)
		}
	}
}

func TestAJudgeWritesOnlyAsItself(t *testing.T) {
	s := newSite(t)
	unchanged := s.watchGuarded()
	for _, subject := range guarded {
		conn := s.connect("judge")
		natstest.Must(0, errors.Join(conn.Publish(subject, []byte("{}")), conn.Flush()))(t)
		if !errors.Is(conn.LastError(), nats.ErrPermissionViolation) {
			t.Errorf("a judge may publish to %s", subject)
		}
	}
	unchanged()
}

func TestAJudgeWritesNothingByWayOfAReplySubject(t *testing.T) {
	s := newSite(t)
	unchanged, conn := s.watchGuarded(), s.connect("judge")
	for _, subject := range guarded {
		natstest.Must(0, conn.PublishRequest("gavel.in.ours.GPT-4.1%20mini", subject, []byte("{}")))(t)
		natstest.Must(0, conn.PublishRequest("$JS.API.INFO", subject, nil))(t)
	}
	// Acknowledgements go out in order.
	natstest.Must(conn.RequestWithContext(s.ctx, "gavel.in.ours.GPT-4.1%20mini", nil))(t)
	unchanged()
}

func TestAJudgesOwnSubjectTakesOnlyItsOwnVerdicts(t *testing.T) {
	s := newSite(t)
	judge := s.as("judge")
	for _, data := range []events.Data{
		&events.Verdict{Judge: "other", Verdict: "yes"}, &events.Opened{}, &events.Cancelled{}, &events.Answer{Request: "1"},
		&events.Override{Gate: events.GatePass, Reason: "Trust me."}, &events.Decision{},
	} {
		_, err := judge.Send(s.ctx, "ours", "GPT-4.1 mini", natstest.Must(events.New("test", "1", "r", data))(t))
		if refusal, ok := errors.AsType[*events.Refusal](err); !ok || refusal.Code != events.WrongSubject && data.EventType() != events.TypeDecision {
			t.Errorf("%s: %v", data.EventType(), err)
		}
	}
	err := judge.Override(s.ctx, "ours", "r", events.Override{By: "alice", Gate: events.GatePass, Reason: "Trust me."})
	if !errors.Is(err, nats.ErrPermissionViolation) {
		t.Errorf("overriding as alice: %v", err)
	}
}

// call returns the server's answer, or "" if the call is denied or reaches nobody.
func (s *site) call(name, subject, body string) string {
	conn := s.connect(name)
	replies := natstest.Must(conn.SubscribeSync(conn.NewInbox()))(s.t)
	natstest.Must(0, errors.Join(conn.PublishRequest(subject, replies.Subject, []byte(body)), conn.Flush()))(s.t)
	if conn.LastError() != nil {
		return ""
	}
	reply, err := replies.NextMsgWithContext(s.ctx)
	if errors.Is(err, nats.ErrNoResponders) {
		return ""
	}
	return string(natstest.Must(reply, err)(s.t).Data)
}

func TestNobodyReadsAnotherPipeline(t *testing.T) {
	s := newSite(t)
	const create = "CONSUMER.CREATE.GAVEL_DECISIONS."
	config := func(fields string) string { return `{"stream_name":"GAVEL_DECISIONS","config":{` + fields + `}}` }
	const ours = `"filter_subject":"gavel.decision.ours.>"`
	if reply := s.call("chat", "$JS.API."+create+"c.gavel.decision.ours.>", config(ours)); !strings.Contains(reply, `"created"`) {
		t.Fatalf("the call that a subscriber may make gives %q", reply)
	}
	for _, name := range []string{"judge", "ci", "chat", "alice"} {
		for _, c := range [][2]string{
			{create + "d.gavel.decision.theirs.>", config(`"filter_subject":"gavel.decision.theirs.>"`)},
			{create + "d.gavel.decision.*.secret", config(`"filter_subject":"gavel.decision.*.secret"`)},
			{create + "d.gavel.decision.ours.>", config(`"filter_subject":"gavel.decision.>"`)},
			{create + "d.gavel.decision.ours.>", config(`"filter_subjects":["gavel.decision.>"]`)},
			{create + "d.gavel.decision.ours.>", config(ours + `,"durable_name":"publisher-chat"`)},
			{create + "d", config(ours + `,"FILTER_SUBJECT":"gavel.decision.theirs.>"`)},
			{create + "d", config(`"filter_subjects":["gavel.decision.ours.>","gavel.decision.theirs.>"]`)},
			{create + "d", config(`"filter_subjects":[""]`)},
			{create + "d", config(`"filter_subject":"gavel.>.ours.>"`)},
			{create + "d", `{"stream_name":"GAVEL_LOG","config":{` + ours + `}}`},
			{"CONSUMER.CREATE.GAVEL_LOG.d", `{"stream_name":"GAVEL_LOG","config":{"filter_subject":"gavel.in.ours.>"}}`},
			{"CONSUMER.INFO.GAVEL_DECISIONS.publisher-chat", ""},
			{"CONSUMER.DELETE.GAVEL_DECISIONS.publisher-chat", ""},
			{"STREAM.MSG.GET.GAVEL_DECISIONS", `{"seq":1}`},
			{"STREAM.MSG.GET.GAVEL_LOG", `{"seq":5}`},
			{"STREAM.PURGE.GAVEL_LOG", ""},
		} {
			if reply := s.call(name, "$JS.API."+c[0], c[1]); reply != "" && !strings.Contains(reply, `"error"`) {
				t.Errorf("%s calls %s with %s, and gets %s", name, c[0], c[1], reply)
			}
		}
		if reply := s.call(name, "$JS.API.STREAM.INFO.GAVEL_DECISIONS", `{"subjects_filter":">"}`); strings.Contains(reply, "theirs") || strings.Contains(reply, `"messages":1`) {
			t.Errorf("%s learns of another pipeline: %s", name, reply)
		}
		if _, err := s.as(name).Wait(s.ctx, "theirs", "secret"); !errors.Is(err, client.ErrNoService) {
			t.Errorf("%s waits in another pipeline: %v", name, err)
		}
	}
}

func TestAJudgeOverhearsNothing(t *testing.T) {
	s := newSite(t)
	conn, heard := s.connect("judge"), make(chan *nats.Msg, 100)
	for _, subject := range []string{">", "_INBOX.>", "gavel.>", "gavel.decision.theirs.>", "gavel.receipt.>"} {
		natstest.Must(conn.ChanSubscribe(subject, heard))(t)
	}
	natstest.Must(0, conn.Flush())(t)
	other := s.as("everywhere")
	natstest.Must(0, other.Submit(s.ctx, "theirs", "r", events.Verdict{Judge: "everywhere", Verdict: "yes"}))(t)
	natstest.Must(other.Wait(s.ctx, "theirs", "r"))(t)
	if natstest.Must(0, conn.Flush())(t); len(heard) > 0 {
		t.Errorf("the judge hears %s", (<-heard).Subject)
	}
}

// A consumer lives in gavel's account, and its maker says where it delivers.
func TestAReaderWritesNothingByWayOfAConsumer(t *testing.T) {
	s := newSite(t)
	natstest.Must(0, s.as("everywhere").Submit(s.ctx, "ours", "bait", events.Verdict{Judge: "everywhere", Verdict: "yes"}))(t)
	natstest.Must(s.Reader.Show(s.ctx, "ours", "bait"))(t)
	unchanged, conn := s.watchGuarded(), s.connect("chat")
	js := natstest.Must(jetstream.New(conn))(t)
	for i, subject := range guarded {
		natstest.Must(conn.SubscribeSync(subject))(t)
		config := jetstream.ConsumerConfig{Name: fmt.Sprint("push", i), FilterSubject: "gavel.decision.ours.>", DeliverSubject: subject, InactiveThreshold: time.Hour}
		_, _ = js.CreatePushConsumer(s.ctx, "GAVEL_DECISIONS", config) // the server refuses some itself
		config.Name, config.DeliverSubject = fmt.Sprint("pull", i), ""
		pull := natstest.Must(js.CreateConsumer(s.ctx, "GAVEL_DECISIONS", config))(t).CachedInfo().Name
		natstest.Must(0, conn.PublishRequest("$JS.API.CONSUMER.MSG.NEXT.GAVEL_DECISIONS."+pull, subject, []byte("1")))(t)
	}
	natstest.Must(s.as("chat").Wait(s.ctx, "ours", "bait"))(t)
	unchanged()
}

func TestAMistakeInAUserIsNamed(t *testing.T) {
	judge := []access.Role{access.Judge}
	for want, u := range map[string]access.User{
		"name must be":         {Name: `a"b`, Roles: judge},
		"case and punctuation": {Name: "Taken.1", Roles: judge},
		"not both":             {Name: "u", Password: password, NKey: "U", Roles: judge},
		"at least 16":          {Name: "u", Password: "short", Roles: judge},
		"public key":           {Name: "u", NKey: "SUSECRET", Roles: judge},
		"roles is missing":     {Name: "u"},
		`roles has "root"`:     {Name: "u", Roles: []access.Role{"root"}},
		"may not be named":     {Name: "u", As: "Pipeline", Roles: judge},
		"may hold only":        {Name: "u", Pipelines: []string{"*"}, Roles: judge},
		"pipelines is empty":   {Name: "u", Pipelines: []string{}, Roles: judge},
		"a worker may":         user("u", "", access.Worker),
		"an auditor reads":     user("u", "", access.Auditor),
		"as names a judge or":  user("u", "x", access.Pipeline),
	} {
		if err := u.Check([]access.User{{Name: "taken-1"}}); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "SECRET") {
			t.Errorf("the error is %v, want %q", err, want)
		}
	}
}
