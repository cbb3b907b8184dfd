package httpapi_test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"testing"

	cloudevents "github.com/cloudevents/sdk-go/v2"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/text/encoding/unicode"

	"github.com/gavel/gavel/internal/server/httpapi"
)

const (
	eventsPath = "/v1/pipelines/p/events"
	batchType  = "application/cloudevents-batch+json; charset=utf-8"
)

func (a api) logged(sequence string) *jetstream.RawStreamMsg {
	js, err := jetstream.New(a.Conn)
	check(err)
	log, err := js.Stream(a.t.Context(), "GAVEL_LOG")
	check(err)
	var n uint64
	check(json.Unmarshal([]byte(sequence), &n))
	msg, err := log.GetMsg(a.t.Context(), n)
	check(err)
	return msg
}

func TestEveryModeCounts(t *testing.T) {
	a := start(t, "pipelines: {p: {judges: [sdk-binary, sdk-structured, gpt-4.1, Code Reviewer, utf16, batch]}}")
	const review = "acme/api#412 €"
	sender, err := cloudevents.NewClientHTTP(cloudevents.WithTarget(a.URL + eventsPath))
	check(err)
	for _, judge := range []string{"sdk-binary", "sdk-structured"} {
		event := cloudevents.NewEvent()
		event.SetType("gavel.verdict.v1")
		event.SetSource("sdk")
		event.SetSubject(review)
		check(event.SetData("application/json", object{"judge": judge, "verdict": "approve"}))
		ctx := cloudevents.WithEncodingBinary(t.Context())
		if judge == "sdk-structured" {
			ctx = cloudevents.WithEncodingStructured(t.Context())
		}
		if result := sender.Send(ctx, event); !cloudevents.IsACK(result) {
			t.Fatal(result)
		}
	}
	binary := a.want(202, "POST", eventsPath+"?sender=gpt-4.1", `{"verdict":"approve"}`, "Content-Type", "application/json",
		"CE-SpecVersion", "1.0", "ce-id", "1", "ce-source", "curl", "ce-type", "gavel.verdict.v1", "ce-subject", url.PathEscape(review),
		"ce-team", "blue", "Cookie", "secret", "Nats-Msg-Id", "1")
	if header := a.logged(binary.get("sequences.0")).Header; header.Get("ce-team") != "blue" || strings.Contains(fmt.Sprint(header), "secret") || header.Get("Nats-Msg-Id") != "" {
		t.Errorf("the log has the headers %v, want only the event's", header)
	}
	path := "/v1/pipelines/p/reviews/" + url.PathEscape(review)
	plain := a.want(202, "POST", path+"/verdicts", `{"judgeName":"code reviewer","verdict":"APPROVE","mood":"calm"}`, "Content-Type", "application/x-www-form-urlencoded")
	equal(t, "an unknown field is in the log", strings.Contains(string(a.logged(plain.get("sequence")).Data), `"mood":"calm"`), true)
	saved, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("{\"judge\":\"utf16\",\r\n\"verdict\":\"approve\"}\r\n")
	check(err)
	a.want(202, "POST", path+"/verdicts", saved)
	batch := a.want(202, "POST", eventsPath, "["+verdictEvent("other", "batch", "reject")+",\n"+verdictEvent(review, "batch", "approve")+"]", "Content-Type", batchType)
	equal(t, "sequences", batch.get("sequences.#"), "2")
	equal(t, "an empty batch", a.want(202, "POST", eventsPath, "[]", "Content-Type", batchType).get("sequences"), "[]")

	decision := a.want(200, "GET", path+"/decision?wait=60s", "")
	equal(t, "votes", decision.get("tally.approve"), "6")
	equal(t, "review", decision.get("review"), review)
}

func TestWhatNoReviewCouldAcceptIsNotStored(t *testing.T) {
	a := start(t, "")
	const verdicts = "/v1/pipelines/p/reviews/r/verdicts"
	good, huge := verdictEvent("r", "a", "approve"), `{"judge":"a","reasoning":"`+strings.Repeat("x", 512<<10)+`"}`
	for _, c := range []struct {
		status                   int
		code, detail, path, body string
		headers                  []string
	}{
		{400, "malformed", "not a CloudEvent", eventsPath, "hello", nil},
		{400, "malformed", "specversion", eventsPath, `{"judge":"a"}`, nil},
		{400, "malformed", "cloudevents-batch", eventsPath, "[" + good + "]", nil},
		{400, "malformed", "not a JSON array", eventsPath, good, []string{"Content-Type", batchType}},
		{400, "malformed", "follows", eventsPath, "[" + good + "][]", []string{"Content-Type", batchType}},
		{400, "malformed", "not JSON", eventsPath, "[" + good, []string{"Content-Type", batchType}},
		{400, "malformed", "event 2 of 2", eventsPath, "[" + good + ",{}]", []string{"Content-Type", batchType}},
		{413, "too_large", "1000 events", eventsPath, "[" + strings.Repeat(good+",", 1000) + good + "]", []string{"Content-Type", batchType}},
		{415, "unsupported", "avro", eventsPath, good, []string{"Content-Type", "application/cloudevents+avro"}},
		{415, "unsupported", "gzip", eventsPath, good, []string{"Content-Encoding", "gzip"}},
		{422, "invalid", "com.example", eventsPath, cloudEvent("com.example", "r", "{}"), nil},
		{422, "invalid", "subject", eventsPath, verdictEvent("", "a", "approve"), nil},
		{422, "invalid", "names no judge", eventsPath, verdictEvent("r", "", "approve"), nil},
		{422, "invalid", "may not be named", eventsPath, verdictEvent("r", "Pipeline", "approve"), nil},
		{422, "invalid", "may not be named", verdicts, `{"judge":"authority.alice","verdict":"approve"}`, nil},
		{422, "wrong_subject", "sender", eventsPath + "?sender=b", good, nil},
		{422, "invalid", "severity", verdicts, `{"judge":"a","findings":[{"title":"t","severity":"huge"}]}`, nil},
		{400, "malformed", "not JSON", verdicts, `{"judge":"a"},"subject":"other"`, nil},
		{400, "malformed", "UTF-8", verdicts, "{\"judge\":\"caf\xe9\"}", nil},
		{413, "too_large", "512 KiB", verdicts, huge, nil},
		{413, "too_large", "nested", verdicts, `{"judge":"a","x":` + strings.Repeat("[", 70) + strings.Repeat("]", 70) + "}", nil},
		{400, "bad_request", "letters, digits", "/v1/pipelines/a.b/events", good, nil},
		{400, "bad_request", "200", "/v1/pipelines/p/reviews/" + strings.Repeat("r", 201) + "/verdicts", "{}", nil},
		{400, "bad_request", "UTF-8", "/v1/pipelines/p/reviews/%ff/verdicts", "{}", nil},
		{404, "no_route", "percent-encoding", "/v1/pipelines/p/reviews/acme/api/verdicts", "{}", nil},
		{405, "no_route", "GET", "/v1/reviews", "{}", nil},
	} {
		a.problem(c.status, c.code, c.detail, "POST", c.path, c.body, c.headers...)
	}
	equal(t, "pipelines with events", a.want(200, "GET", "/v1/pipelines", "").get("pipelines"), "[]")
}

func TestAClientThatSendsAllBeforeItReadsHearsOfTheLimit(t *testing.T) {
	a := start(t, "")
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, a.URL+eventsPath, bytes.NewReader(make([]byte, 16<<20)))
	check(err)
	conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", request.URL.Host)
	check(err)
	defer func() { _ = conn.Close() }()
	if err := request.Write(conn); err != nil {
		t.Fatal(err)
	}
	response, err := http.ReadResponse(bufio.NewReader(conn), request)
	check(err)
	defer func() { _ = response.Body.Close() }()
	equal(t, "status", response.StatusCode, http.StatusRequestEntityTooLarge)
}

func TestAReviewsRefusalIsTheReply(t *testing.T) {
	a := start(t, "pipelines: {p: {judges: [a, b]}, strict: {open: explicit}}")
	const review, vote = "/v1/pipelines/p/reviews/r", `{"judge":"a","verdict":"approve"}`
	a.problem(409, "not_open", "open", "POST", "/v1/pipelines/strict/reviews/r/verdicts", vote)
	equal(t, "first", a.want(202, "POST", review+"/verdicts", vote, "Idempotency-Key", "k").get("effect"), "accepted")
	a.problem(409, "already_open", "opened", "PUT", review, "")
	a.problem(422, "invalid", "banana", "POST", review+"/verdicts", `{"judge":"b","verdict":"banana"}`)
	stranger := a.problem(422, "unknown_judge", "", "POST", review+"/verdicts", `{"judge":"c","verdict":"approve"}`)
	equal(t, "the stored event", a.logged(stranger.get("sequence")).Subject[len("gavel.log.0"):], ".p.c")
	a.want(202, "POST", review+"/verdicts?sender=b", `{"verdict":"approve"}`)
	equal(t, "resend", a.want(202, "POST", review+"/verdicts", vote, "Idempotency-Key", "k").get("effect"), "duplicate")
	a.problem(409, "late", "", "POST", review+"/verdicts", vote)
}

func TestIdsThatAPathCannotHold(t *testing.T) {
	a := start(t, "pipelines: {p: {judges: [a]}}")
	for _, id := range []string{".", "..", "/", "-"} {
		query := "?id=" + url.QueryEscape(id)
		a.want(202, "POST", "/v1/pipelines/p/reviews/-/verdicts"+query, `{"judge":"a","verdict":"approve"}`)
		equal(t, "review", a.want(200, "GET", "/v1/pipelines/p/reviews/-/decision"+query, "").get("review"), id)
	}
	a.problem(400, "bad_request", "twice", "GET", "/v1/pipelines/p/reviews/r?id=s", "")
}

func FuzzSplitBatch(f *testing.F) {
	for _, seed := range []string{"[]", `[{"a":1}, 2]`, "[1][", "[1,]"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		var want []json.RawMessage
		if got, err := httpapi.SplitBatch(body); err == nil && (json.Unmarshal(body, &want) != nil || len(got) != len(want)) {
			t.Errorf("%q gave %q", body, got)
		}
	})
}
