package events_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"reflect"
	"testing"
	"time"

	"github.com/cloudevents/sdk-go/v2/binding"
	"github.com/cloudevents/sdk-go/v2/event"
	cehttp "github.com/cloudevents/sdk-go/v2/protocol/http"

	"github.com/gavel/gavel/events"
)

func randomCloudEvent(t *testing.T, random *rand.Rand) event.Event {
	t.Helper()
	pick := func(options ...string) string { return options[random.IntN(len(options))] }
	e := event.New()
	e.SetID(pick("1", "a/b c", "é✓", `x"y\z`, "<&>"))
	e.SetSource(pick("ci", "urn:gavel:test", "https://ci.example/jobs/7?try=2#log"))
	e.SetType(pick(events.TypeVerdict, events.TypeOpened, "com.example.other"))
	e.SetSubject(pick("", "pr-42", "batch/item 7", "審査", "100%"))
	if random.IntN(2) == 0 {
		e.SetTime(time.Unix(random.Int64N(4e9), random.Int64N(1e9)).In(time.FixedZone("", 1800*random.IntN(20))))
	}
	if random.IntN(2) == 0 {
		e.SetExtension("traceparent", "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01")
		e.SetExtension("tracestate", "vendor=1")
	}
	e.SetExtension(pick("partitionkey", "attempt"), random.IntN(9))
	var err error
	switch data := pick(`{"verdict":"approve","score":7.5}`, `{"reasoning":"a \"b\"\n✓","findings":[{"line":1}]}`, `[]`); random.IntN(3) {
	case 0:
		err = e.SetData(event.ApplicationJSON, json.RawMessage(data))
	case 1:
		// The SDK writes bytes as data_base64.
		err = e.SetData(event.ApplicationJSON, []byte(data))
	}
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func sameEvent(t *testing.T, way string, got, want events.Event) {
	t.Helper()
	sameData := bytes.Equal(got.Data, want.Data)
	sameTime := got.Time.Equal(want.Time)
	gotRest, wantRest := got, want
	gotRest.Data, wantRest.Data = nil, nil
	gotRest.Time, wantRest.Time = time.Time{}, time.Time{}
	if !sameData || !sameTime || !reflect.DeepEqual(gotRest, wantRest) {
		t.Fatalf("%s:\ngot  %s\nwant %s", way, got.AppendJSON(nil), want.AppendJSON(nil))
	}
}

// The log has a decoder of its own, because replay depends on its exact tolerance. This holds it to the SDK.
func TestTheDecoderReadsWhatTheSDKReads(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 500 {
		sent := randomCloudEvent(t, random)
		ctx := binding.WithForceBinary(t.Context())
		if random.IntN(2) == 0 {
			ctx = binding.WithForceStructured(t.Context())
		}
		request := &http.Request{Header: http.Header{}, Body: http.NoBody}
		if err := cehttp.WriteRequest(ctx, binding.ToMessage(&sent), request); err != nil {
			t.Fatal(err)
		}
		body, _ := io.ReadAll(request.Body)
		read, err := binding.ToEvent(ctx, cehttp.NewMessage(request.Header, io.NopCloser(bytes.NewReader(body))))
		if err != nil {
			t.Fatal(err)
		}
		want, err := events.FromCloudEvent(*read)
		if err != nil {
			t.Fatal(err)
		}
		got, err := events.Decode(request.Header, body)
		if err != nil {
			t.Fatalf("%v %s: %v", request.Header, body, err)
		}
		sameEvent(t, "decoded", got, want)
	}
}

func TestTheSDKReadsWhatGavelWrites(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for range 500 {
		want, err := events.FromCloudEvent(randomCloudEvent(t, random))
		if err != nil {
			t.Fatal(err)
		}
		converted, err := want.CloudEvent()
		if err != nil {
			t.Fatal(err)
		}
		var parsed event.Event
		if err := json.Unmarshal(want.AppendJSON(nil), &parsed); err != nil {
			t.Fatal(err)
		}
		for way, e := range map[string]event.Event{"converted": converted, "parsed": parsed} {
			got, err := events.FromCloudEvent(e)
			if err != nil {
				t.Fatal(err)
			}
			sameEvent(t, way, got, want)
		}
	}
}

func TestTheDecoderRefusesWhatTheSDKRefuses(t *testing.T) {
	for _, body := range []string{
		``, `[]`, `{"specversion":"1.0"`,
		`{"id":"1","source":"s","type":"t"}`,
		`{"specversion":"2.0","id":"1","source":"s","type":"t"}`,
		`{"specversion":"1.0","source":"s","type":"t"}`,
		`{"specversion":"1.0","id":"","source":"s","type":"t"}`,
		`{"specversion":"1.0","id":"1","type":"t"}`,
		`{"specversion":"1.0","id":"1","source":"s"}`,
		`{"specversion":"1.0","id":"1","source":"s","type":"t","data_base64":"!"}`,
	} {
		var theirs event.Event
		if json.Unmarshal([]byte(body), &theirs) == nil && theirs.Validate() == nil {
			t.Errorf("the SDK takes %s", body)
		}
		if _, err := events.Decode(nil, []byte(body)); err == nil {
			t.Errorf("the decoder takes %s", body)
		}
	}
}

func TestWhatCannotBeConverted(t *testing.T) {
	if _, err := (events.Event{ID: "1", Source: "%zz", Type: "t"}).CloudEvent(); err == nil {
		t.Error("a source that is no URI reference was converted")
	}
	text := randomCloudEvent(t, rand.New(rand.NewPCG(1, 1)))
	text.DataEncoded = []byte("approve")
	for _, e := range []event.Event{{}, event.New(), text} {
		if _, err := events.FromCloudEvent(e); err == nil || events.AsRefusal(err).Code != events.Malformed {
			t.Errorf("%v gave %v", e, err)
		}
	}
}

func ExampleFromCloudEvent() {
	e := event.New()
	e.SetID("1")
	e.SetSource("urn:example:security")
	e.SetType(events.TypeVerdict)
	e.SetSubject("pr-42")
	_ = e.SetData(event.ApplicationJSON, events.Verdict{Verdict: "approve"})

	converted, _ := events.FromCloudEvent(e)
	fmt.Println(converted.Subject, string(converted.Data))
	// Output: pr-42 {"verdict":"approve"}
}
