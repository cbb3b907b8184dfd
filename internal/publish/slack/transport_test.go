package slack_test

import (
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gavel/gavel/internal/config"
	"github.com/gavel/gavel/internal/publish"
	"github.com/gavel/gavel/internal/publish/slack"
	"github.com/gavel/gavel/internal/publish/slack/slacktest"
)

func transports(server *slacktest.Server) map[string]config.Slack {
	return map[string]config.Slack{
		"webhook": {WebhookURL: server.WebhookURL},
		"bot":     {Token: slacktest.Token + "\n", Channel: slacktest.Channel, APIURL: server.APIURL},
	}
}

func TestSlacksAnswersSayWhatToDoNext(t *testing.T) {
	for _, c := range []struct {
		fault     slacktest.Fault
		permanent bool
		says      string
	}{
		{slacktest.Fault{Status: 429, Word: "ratelimited", RetryAfter: 7}, false, "limit"},
		{slacktest.Fault{Status: 429, Word: "ratelimited"}, false, "429"},
		{slacktest.Fault{Status: 200, Word: `{"ok":false,"error":"ratelimited"}`, RetryAfter: 3}, false, "ratelimited"},
		{slacktest.Fault{Status: 503, Word: "service_unavailable", RetryAfter: 9}, false, "503"},
		{slacktest.Fault{Status: 404, Word: "channel_not_found"}, false, "invite the app"},
		{slacktest.Fault{Status: 410, Word: "channel_is_archived"}, false, "unarchive"},
		{slacktest.Fault{Status: 403, Word: "a_word_from_the_future"}, false, "a_word_from_the_future"},
		{slacktest.Fault{Status: 400, Word: "invalid_blocks"}, true, "invalid_blocks"},
	} {
		server := slacktest.New(t, 0)
		server.Fail(func(slacktest.Message) *slacktest.Fault { return &c.fault })
		for name, options := range transports(server) {
			err := open(t, options, "", slack.NewPacer(0)).Test(t.Context())
			if err == nil {
				t.Fatalf("%s took %+v for a success", name, c.fault)
			}
			got := publish.Classify(err)
			if got.Permanent != c.permanent || got.RetryAfter != time.Duration(c.fault.RetryAfter)*time.Second || !strings.Contains(got.Reason, c.says) {
				t.Errorf("%s read %+v as %+v", name, c.fault, got)
			}
		}
	}
}

func TestPublishersOfOneChannelTakeTurns(t *testing.T) {
	const interval = 20 * time.Millisecond
	for _, name := range []string{"webhook", "bot"} {
		server := slacktest.New(t, interval)
		options := transports(server)[name]
		pacer := slack.NewPacer(interval)
		var posting sync.WaitGroup
		for range 6 {
			d := open(t, options, "", pacer)
			posting.Go(func() { _ = d.Test(t.Context()) })
		}
		posting.Wait()
		if posted, refused := len(server.Messages()), server.Refused(); posted != 6 || len(refused) > 0 {
			t.Errorf("%s: %d were posted, and these refused: %q", name, posted, refused)
		}
	}
}
