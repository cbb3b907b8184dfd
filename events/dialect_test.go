package events_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/gavel/gavel/events"
)

// reading is the data as it would be written again, or the refusal's message.
func reading(t *testing.T, decode func(map[string][]string, []byte) (events.Event, events.Data, error), kind, data string) string {
	t.Helper()
	_, got, err := decode(nil, []byte(`{"specversion":"1.0","id":"1","source":"s","subject":"r","type":"`+kind+`","data":`+data+`}`))
	if err != nil {
		return "refused: " + events.AsRefusal(err).Message
	}
	text, err := json.Marshal(got)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestEachDialectReadsAVerdictItsOwnWay(t *testing.T) {
	const unread = "refused: the verdict has no findings, but"
	for _, c := range []struct{ data, v1, latest string }{
		{`{"score":"8/10"}`, "refused: score must be a number", `{"score":8}`},
		{`{"aim_score":"7.5 out of 10"}`, "refused: aim_score must be a number", `{"aim_score":7.5}`},
		{`{"score":"4/5"}`, "refused: score must be a number", "refused: score must be a number"},
		{`{"score":"NaN/10"}`, "refused: score must be a number", "refused: score must be a number"},
		{`{"findings":[{"title":"t","severity":"Error"}]}`, "refused: findings[0].severity must be", `{"findings":[{"title":"t","severity":"high"}]}`},
		{`{"findings":[{"title":"t","severity":"P0"}]}`, "refused: findings[0].severity must be", `{"findings":[{"title":"t","severity":"critical"}]}`},
		{`{"findings":[{"title":"t","severity":"not critical"}]}`, "refused: findings[0].severity must be", "refused: findings[0].severity must be"},
		{`{"findings":[{"title":"t","priority":"nit"}]}`, `{"findings":[{"title":"t"}]}`, `{"findings":[{"title":"t","severity":"low"}]}`},
		{`{"issues":[{"description":"d","file":"a.go","start_line":3,"end_line":"4"}]}`, `{}`, `{"findings":[{"detail":"d","path":"a.go","line":3,"end_line":4}]}`},
		{`{"tool":"ruff","findings":[{"title":"t","rule":"S608"}]}`, `{"findings":[{"title":"t"}]}`, `{"findings":[{"title":"t","rule":"S608"}],"tool":"ruff"}`},

		{`{"verdict":"approve","vulnerabilities":[{"severity":"critical"}]}`, `{"verdict":"approve"}`, unread},
		{`{"verdict":"approve","findings":[],"review":{"comments":[{"Body":"b"}]}}`, `{"verdict":"approve"}`, unread},
		{`{"issues":{"critical":[{"title":"t"}]}}`, `{}`, unread},

		// A judge's own data stays as welcome as it was.
		{`{"verdict":"approve","issues":0,"tags":["a"],"usage":[{"tokens":9}],"tool":{"name":"x"}}`, `{"verdict":"approve"}`, `{"verdict":"approve"}`},
		{`{"findings":[{"title":"t","message":{},"file":[],"end_line":-1,"priority":"whenever"}]}`, `{"findings":[{"title":"t"}]}`, `{"findings":[{"title":"t"}]}`},
		{`{"verdict":"failed","errors":[{"message":"m"}]}`, `{"verdict":"failed"}`, `{"verdict":"failed"}`},
		{`{"verdict":"reject","problems":[{"title":"t"}]}`, `{"verdict":"reject"}`, `{"verdict":"reject"}`},
		{`{"verdict":"cat","evidence":[{"title":"t"}]}`, `{"verdict":"cat"}`, `{"verdict":"cat"}`},
		{`{"score":3,"criteria":[{"comment":"c"}]}`, `{"score":3}`, `{"score":3}`},
	} {
		if got := reading(t, events.DecodeInboundV1, events.TypeVerdict, c.data); !strings.HasPrefix(got, c.v1) {
			t.Errorf("under rules 1, %s\ngives %s\nwant  %s", c.data, got, c.v1)
		}
		if got := reading(t, events.DecodeInbound, events.TypeVerdict, c.data); !strings.HasPrefix(got, c.latest) {
			t.Errorf("under the latest rules, %s\ngives %s\nwant  %s", c.data, got, c.latest)
		}
	}
}

func TestRules1IgnoreWhatLaterPointsHave(t *testing.T) {
	got := reading(t, events.DecodeInboundV1, events.TypeOpened, `{"previous":[{"title":"t","standing":"reported","confidence":"high","sources":[{"rule":7}]}]}`)
	if !strings.Contains(got, `"title":"t"`) || strings.Contains(got, "standing") {
		t.Error(got)
	}
}

func TestRules1IgnoreAChoicesCommit(t *testing.T) {
	const answer = `{"request":"q","items":{"S1":{"choice":"implemented","commit":"4f2a"},"S2":{"choice":"failed","commit":{"own":1}}}}`
	if got := reading(t, events.DecodeInboundV1, events.TypeAnswer, answer); strings.Contains(got, "commit") || !strings.Contains(got, "S2") {
		t.Error(got)
	}
	if got := reading(t, events.DecodeInbound, events.TypeAnswer, answer); !strings.Contains(got, `"commit":"4f2a"},"S2":{"choice":"failed"}`) {
		t.Error(got)
	}
}

func TestAVerdictIsPartialUnlessItClearlySaysNo(t *testing.T) {
	for value, want := range map[string]bool{
		`true`: true, `"True"`: true, `1`: true, `"yes"`: true, `"3 of 9 files"`: true, `{"reason": "timeout"}`: true, `["a.go"]`: true,
		`false`: false, `"No"`: false, `0`: false, `null`: false, `""`: false,
	} {
		var v events.Verdict
		if err := v.UnmarshalJSON([]byte(`{"verdict": "approve", "partial": ` + value + `}`)); err != nil || v.Partial != want {
			t.Errorf("with %s, partial is %t, and the error is %v", value, v.Partial, err)
		}
	}
}
