package gateway

import (
	"slices"
	"strings"
	"testing"

	"github.com/nats-io/nats.go"
)

var team = Reader{Name: "CI", Pipelines: []string{"ours", "shared"}}

func TestAFilterMustNameOneOfTheReadersPipelines(t *testing.T) {
	for filters, want := range map[string]bool{
		"gavel.decision.ours.>":              true,
		"gavel.*.ours.* gavel.*.shared.pr-1": true,
		"":                                   false,
		">":                                  false,
		"gavel.>":                            false,
		"gavel.>.ours":                       false,
		"gavel.decision.>":                   false,
		"gavel.decision.*.ours":              false,
		"gavel.decision.ours2.>":             false,
		"gavel.*.ours.> gavel.*.theirs.>":    false,
	} {
		if got := team.mayRead(strings.Fields(filters)); got != want {
			t.Errorf("%q: got %t", filters, got)
		}
	}
}

func TestAConsumersNameBelongsToOneReader(t *testing.T) {
	long := strings.Repeat("é", 150)
	seen := map[string]bool{}
	for _, name := range []string{"deployer", "user~CI_2~deployer", long + "a", long + "b"} {
		stored := team.storedName(name)
		if seen[stored] || len(stored) > 255 || !team.owns(stored) || (Reader{Name: "C"}).owns(stored) || (Reader{Name: "CI_2"}).owns(stored) {
			t.Errorf("%q is stored as %q", name, stored)
		}
		seen[stored] = true
	}
	for name, want := range map[string]bool{"old": true, "user~OTHER~old": false, PublisherPrefix + "slack": false} {
		if got := team.shares(&consumerInfo{Name: name, Config: consumerConfig{Durable: name, Filter: "gavel.*.ours.>"}}); got != want {
			t.Errorf("%q is shared: %t", name, got)
		}
	}
}

func TestACreationIsCheckedBeforeItIsPassedOn(t *testing.T) {
	for body, want := range map[string]string{
		`{"config": {"deliver_subject": "gavel.decision.ours.r"}}`: "only pull consumers",
		`{"config": {"name": "a", "durable_name": "b"}}`:           "give one name",
		`{"config": {"name": "a.b"}}`:                              "no white space",
		`{"config": []}`:                                           "cannot read",
	} {
		if _, err := new(Gateway).readCreate(&call{reader: team, body: []byte(body)}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", body, err, want)
		}
	}
	r, err := new(Gateway).readCreate(&call{reader: team, body: []byte(`{}`)})
	if err != nil || !slices.Equal(r.Config.FilterSubjects, []string{"gavel.*.ours.>", "gavel.*.shared.>"}) {
		t.Errorf("with no filter: got %+v, %v", r, err)
	}
}

// A reader chooses only what follows its prefix, and its reply subject.
func FuzzParseCall(f *testing.F) {
	f.Add("$JS.API.CONSUMER.MSG.NEXT.GAVEL_DECISIONS.deployer", "_INBOX.1")
	f.Add("$JS.ACK.hub.account.GAVEL_DECISIONS.user~CI~deployer.1.2.3.4.5", "")
	f.Add("(audit).$JS.API.STREAM.NAMES", "gavel.decision.ours.r")
	f.Fuzz(func(t *testing.T, subject, reply string) {
		c := parseCall("", &nats.Msg{Subject: team.CallPrefix("") + "." + subject, Reply: reply})
		if c.reader.CallPrefix("") != team.CallPrefix("") {
			t.Errorf("the reader is %+v", c.reader)
		}
		if c.reply != "" && !strings.HasPrefix(c.reply, "gavel.reply.CI.") {
			t.Errorf("the reply goes to %q", c.reply)
		}
	})
}
