package events_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/gavel/gavel/events"
)

const attributes = `"specversion": "1.0", "id": "1", "source": "s", "type": "gavel.verdict.v1", "subject": "r"`

type header = map[string][]string

func binary(pairs ...string) header {
	h := header{"Ce-SpecVersion": {"1.0"}, "ce-id": {"1"}, "CE-SOURCE": {"s"}, "ce-type": {events.TypeVerdict}, "ce-subject": {"r"}}
	for i := 0; i < len(pairs); i += 2 {
		h[pairs[i]] = []string{pairs[i+1]}
	}
	return h
}

// outcome is a refusal's code and message, or else the review and the data as gavel would write it.
func outcome(h header, body string) string {
	event, err := events.Decode(h, []byte(body))
	var data events.Data
	if err == nil {
		data, err = event.Inbound()
	}
	if err == nil {
		event, err = events.New("s", "1", event.Subject, data)
	}
	if err != nil {
		return fmt.Sprintf("%s: %v", events.AsRefusal(err).Code, err)
	}
	return event.Subject + " " + string(event.Data)
}

func TestModes(t *testing.T) {
	const yes, read = `{"verdict": "Yes"}`, `r {"verdict":"yes"}`
	structured := `{` + attributes + `, "data": ` + yes + `}`
	for name, c := range map[string]struct {
		header     header
		body, want string
	}{
		"structured":              {nil, structured, read},
		"byte order mark":         {nil, "\ufeff" + structured + "\r\n", read},
		"base64":                  {nil, `{` + attributes + `, "data_base64": "eyJ2ZXJkaWN0IjogIlllcyJ9"}`, read},
		"base64 with a mark":      {nil, `{` + attributes + `, "data_base64": "77u/eyJ2ZXJkaWN0IjogIlllcyJ9"}`, read},
		"bad time and extension":  {nil, `{` + attributes + `, "time": "noon", "x": [1], "data": ` + yes + `}`, read},
		"null data":               {nil, `{` + attributes + `, "data": null}`, `r {}`},
		"content type outranks":   {binary("ce-subject", "other", "Content-Type", "Application/CloudEvents+json; charset=utf-8"), structured, read},
		"binary":                  {binary(), yes, read},
		"percent-encoded":         {binary("ce-subject", "a%20%E2%82%AC"), yes, `a € {`},
		"a literal percent":       {binary("ce-subject", "100%"), yes, `100% {`},
		"encoded, but not UTF-8":  {binary("ce-subject", "%FF"), yes, `%FF {`},
		"quoted":                  {binary("ce-subject", `"a \"b\""`), yes, `a "b" {`},
		"empty":                   {nil, ``, "malformed: not a CloudEvent"},
		"bare data":               {nil, yes, "malformed: not a CloudEvent: the specversion attribute"},
		"a batch":                 {nil, `[` + structured + `]`, "malformed: not a CloudEvent: this is a list"},
		"two events":              {nil, structured + structured, "malformed"},
		"cut short":               {nil, structured[:len(structured)-1], "malformed"},
		"both kinds of data":      {nil, `{` + attributes + `, "data": {}, "data_base64": "e30="}`, "malformed: the event has both"},
		"bad base64":              {nil, `{` + attributes + `, "data_base64": "?"}`, "malformed: data_base64"},
		"not UTF-8":               {binary(), "{\"reasoning\": \"\xff\"}", "malformed: the event is not UTF-8"},
		"subject not UTF-8":       {binary("ce-subject", "\xff"), yes, "malformed: the ce-subject header"},
		"old version":             {binary("Ce-SpecVersion", "0.3"), yes, "malformed: specversion"},
		"no id":                   {binary("ce-id", ""), yes, "malformed: not a CloudEvent: the id"},
		"no subject":              {binary("ce-subject", ""), yes, "invalid: the subject attribute"},
		"a type of gavel's":       {binary("ce-type", events.TypeDecision), yes, "invalid: type"},
		"binary data is not JSON": {binary(), `yes`, "invalid: not valid JSON"},
	} {
		if got := outcome(c.header, c.body); !strings.HasPrefix(got, c.want) {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

// A Go program that calls json.Unmarshal must get what a worker reads, and nothing of the value's earlier content.
func TestUnmarshalReadsAsAWorkerDoes(t *testing.T) {
	stale := events.Settings{Quorum: 9}
	used := []events.Data{
		&events.Verdict{Model: "stale"}, &events.Opened{Settings: stale}, &events.Answer{By: "stale"}, &events.Label{Disputed: true},
		&events.Cancelled{Reason: "stale"}, &events.Override{By: "stale"}, &events.Dismissal{Undo: true}, &events.BatchOpened{Settings: stale},
		&events.BatchSealed{},
	}
	for _, c := range spellings {
		raw := []byte(cmp.Or(c[1], "{}"))
		want, wantErr := events.Event{ID: "1", Subject: "r", Type: c[0], Data: raw}.Inbound()
		got := used[slices.IndexFunc(used, func(data events.Data) bool { return data.EventType() == c[0] })]
		if err := json.Unmarshal(raw, got); (err == nil) != (wantErr == nil) || err == nil && !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v (%v), want %+v (%v)", raw, got, err, want, wantErr)
		}
	}
}

var spellings = [][3]string{
	{events.TypeVerdict, `{"judgeName": " A ", "VERDICT": " Approve ", "summary_quote": "q", "keyConcerns": ["k"]}`, `{"judge":"A","verdict":"approve","reasoning":"q","findings":[{"title":"k"}]}`},
	{events.TypeVerdict, `{"persona": "p", "judge": "j", "reasoning": "r", "summary_quote": "q"}`, `{"judge":"j","reasoning":"r"}`},
	{events.TypeVerdict, `{"findings": {"explanation": "e", "severity": "HIGH", "evidence": {"path": "p", "line_start": "4"}, "structural": "True"}}`, `{"findings":[{"detail":"e","severity":"high","path":"p","line":4,"structural":true}]}`},
	{events.TypeVerdict, `{"findings": [null, {"title": "t", "evidence": "log"}], "strengths": null, "score": "0", "x": {}}`, `{"findings":[{"title":"t"}],"score":0}`},
	{events.TypeVerdict, `{"verdict": true, "reasoning": "half \ud83d"}`, `{"verdict":"true","reasoning":"half ` + "\ufffd" + `"}`},
	{events.TypeVerdict, `{"findings": ["", "second"]}`, `{"findings":["",{"title":"second"}]}`},
	{events.TypeVerdict, `{"items": {"A": {"vote": "YES"}, "a": "no", "b": null}}`, `{"items":{"A":{"verdict":"yes"},"a":{"verdict":"no"}}}`},
	{events.TypeVerdict, `{"findings": ["f", {"title": "t", "severity": "dire"}]}`, `invalid: findings[1].severity must be critical`},
	{events.TypeVerdict, `{"findings": [{"line": 3}]}`, `invalid: findings[0] says nothing`},
	{events.TypeVerdict, `{"score": "NaN"}`, `invalid: score must be a number`},
	{events.TypeVerdict, `{"verdict": "a", "verdict": "b"}`, `invalid: not valid JSON`},
	{events.TypeOpened, `{"Policy": "Vote", "size": "3", "require": [], "timeout": "1d12h", "items": ["a", {"ID": 7, "n": null}]}`, `{"policy":"vote","size":3,"require":[],"timeout":"36h","items":[{"id":"a"},{"id":"7","n":null}]}`},
	{events.TypeOpened, `{"previous": [""], "judges": "solo"}`, `{"judges":["solo"]}`},
	{events.TypeOpened, `{"timeout": 600}`, `invalid: timeout: "600" is not a length of time`},
	{events.TypeOpened, `{"quorum": 1.5}`, `invalid: quorum must be a whole number`},
	{events.TypeAnswer, `{"request": "q", "items": {"a": "Apply"}}`, `{"request":"q","items":{"a":{"choice":"apply"}}}`},
	{events.TypeLabel, `{"label": 2}`, `{"label":"2"}`},
	{events.TypeLabel, `{}`, `invalid: label is empty`},
	{events.TypeCancelled, ``, `{}`},
	{events.TypeOverride, `{"gate": "PASS", "reason": "r"}`, `{"gate":"pass","reason":"r"}`},
	{events.TypeOverride, `{"gate": "pass", "reason": " "}`, `invalid: reason is missing`},
	{events.TypeDismissal, `{"finding": "f", "reason": "r"}`, `{"finding":{"id":"","title":"f",`},
	{events.TypeBatchOpened, `{"reviews": "2", "timeout": "48h"}`, `{"timeout":"2d","reviews":2}`},
	{events.TypeBatchSealed, `[]`, `invalid: the data must be an object`},
}

func TestSpellings(t *testing.T) {
	for _, c := range spellings {
		if got := strings.TrimPrefix(outcome(binary("ce-type", c[0]), c[1]), "r "); !strings.HasPrefix(got, c[2]) {
			t.Errorf("%s: got %s", c[1], got)
		}
	}
}

func TestLimitsAreExact(t *testing.T) {
	text := func(n int) string { return strings.Repeat("x", n) }
	list := func(kind, field, format string) func(int) string {
		return func(n int) string {
			entries := make([]string, n)
			for i := range entries {
				entries[i] = fmt.Sprintf(format, i)
			}
			return outcome(binary("ce-type", kind), fmt.Sprintf(field, strings.Join(entries, ",")))
		}
	}
	for name, c := range map[string]struct {
		limit int
		try   func(n int) string
	}{
		"size": {events.MaxEventBytes, func(n int) string { return outcome(nil, "{"+attributes+strings.Repeat(" ", n-len(attributes)-2)+"}") }},
		"nesting": {events.MaxNesting, func(n int) string {
			return outcome(binary(), `{"y": "[[\"[", "x":`+strings.Repeat("[", n-1)+strings.Repeat("]", n-1)+`}`)
		}},
		"review":        {events.MaxNameBytes, func(n int) string { return outcome(binary("ce-subject", text(n)), `{}`) }},
		"id":            {events.MaxNameBytes, func(n int) string { return outcome(binary("ce-id", text(n)), `{}`) }},
		"word":          {events.MaxNameBytes, func(n int) string { return outcome(binary(), `{"verdict": "`+text(n)+`"}`) }},
		"findings":      {events.MaxFindings - 1, list(events.TypeVerdict, `{"keyConcerns": ["k"], "findings": [%s]}`, `"%d"`)},
		"item verdicts": {events.MaxItems, list(events.TypeVerdict, `{"items": {%s}}`, `"%d": "yes"`)},
		"items":         {events.MaxItems, list(events.TypeOpened, `{"items": [%s]}`, `"%d"`)},
		"seats":         {events.MaxSeats, list(events.TypeOpened, `{"judges": [%s]}`, `"%d"`)},
	} {
		if at, past := c.try(c.limit), c.try(c.limit+1); !strings.HasSuffix(at, "}") || !strings.HasPrefix(past, "too_large") || !strings.Contains(past, "limit") {
			t.Errorf("%s: at the limit %.80s, and past it %.80s", name, at, past)
		}
	}
}

// FuzzDecode holds that what is accepted is accepted again, unchanged, once gavel has written it.
func FuzzDecode(f *testing.F) {
	for _, c := range spellings {
		f.Add(c[0], []byte(c[1]))
		f.Add("", []byte(`{`+strings.Replace(attributes, events.TypeVerdict, c[0], 1)+`, "data": `+c[1]+`}`))
	}
	f.Fuzz(func(t *testing.T, kind string, body []byte) {
		var h header
		if kind != "" {
			h = binary("ce-type", kind)
		}
		event, err := events.Decode(h, body)
		if err == nil {
			_, err = event.Inbound()
		}
		if err != nil {
			if reflect.TypeOf(err) != reflect.TypeFor[*events.Refusal]() {
				t.Fatalf("%v is not a refusal", err)
			}
			return
		}
		data, _ := event.Inbound()
		written, err := events.New(event.Source, event.ID, event.Subject, data)
		again, _ := written.MarshalJSON()
		if err != nil || !json.Valid(again) {
			t.Fatalf("wrote %s, %v", again, err)
		}
		if first, second := outcome(h, string(body)), outcome(nil, string(again)); first != second && !strings.HasPrefix(second, "too_large") {
			t.Fatalf("first %s, and then %s", first, second)
		}
	})
}
