package slack_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/config"
	"github.com/gavel/gavel/internal/lib/golden"
	"github.com/gavel/gavel/internal/publish"
	"github.com/gavel/gavel/internal/publish/publishtest"
	"github.com/gavel/gavel/internal/publish/slack"
	"github.com/gavel/gavel/internal/publish/slack/slacktest"
	"github.com/gavel/gavel/internal/report"
)

const publicURL = "https://gavel.example.com/"

// channel returns a stand-in with no rate limit, and a destination that posts to it.
func channel(t *testing.T) (*slacktest.Server, *slack.Destination) {
	t.Helper()
	server := slacktest.New(t, 0)
	return server, open(t, config.Slack{WebhookURL: server.WebhookURL}, publicURL, slack.NewPacer(0))
}

func open(t *testing.T, options config.Slack, publicURL string, pacer *slack.Pacer) *slack.Destination {
	t.Helper()
	d, err := slack.New(options, publicURL, pacer)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = d.Close() })
	return d
}

func deliver(t *testing.T, d *slack.Destination, plan [][]publish.Message) {
	t.Helper()
	for _, group := range plan {
		if err := d.Deliver(t.Context(), group); err != nil {
			t.Fatal(err)
		}
	}
}

// samples returns every sample's events, each in a message of its own, and then all in a digest.
func samples(t *testing.T, extra string) [][]publish.Message {
	t.Helper()
	var all []publish.Message
	for _, name := range publishtest.Samples() {
		all = append(all, publishtest.Sample(t, name, extra)...)
	}
	return append(publish.Groups(all, 1), all)
}

func TestMessagesReadAsRecorded(t *testing.T) {
	server, d := channel(t)
	deliver(t, d, samples(t, ""))
	var got strings.Builder
	for _, message := range server.Messages() {
		got.WriteString("=== " + message.Text + "\n" + message.String() + "\n\n")
	}
	golden.File(t, "testdata/messages.txt", got.String())
}

func TestJudgesTextPingsNobodyAndLinksNowhere(t *testing.T) {
	for name, text := range map[string]string{
		"mentions":    " <!channel> <!here|here> <@U012AB3CD> <!subteam^S1> <#C1> @channel @Everyone",
		"links":       " <https://evil.example|https://github.com> [a](https://evil.example) |x> &lt;!channel&gt;",
		"hidden":      " <\u202e!channel> @\x00here @chan\x1b[0mnel \u202egnp.exe",
		"markup":      " *MARKUP* _MARKUP_ ```MARKUP",
		"ampersands":  strings.Repeat("&<", 2000),
		"long":        strings.Repeat(" long", 2000),
		"wide":        strings.Repeat("🧨", 2000),
		"white space": strings.Repeat("\n", 5000),
	} {
		t.Run(name, func(t *testing.T) {
			server, d := channel(t)
			deliver(t, d, samples(t, text))
			for _, message := range server.Messages() {
				checkInert(t, message)
			}
		})
	}
}

func checkInert(t *testing.T, message slacktest.Message) {
	t.Helper()
	active := message.Active()
	if len(active) != 1 || !strings.HasPrefix(active[0], "<"+publicURL) || !strings.HasSuffix(active[0], "|Open in the console>") {
		t.Errorf("Slack might act on %q; want only the console's link", active)
	}
	if message.Mrkdwn || message.UnfurlLinks || message.UnfurlMedia {
		t.Errorf("markup or unfurling is on in %+v", message)
	}
	if slices.ContainsFunc(message.Markup(), func(text string) bool { return strings.Contains(text, "MARKUP") }) {
		t.Errorf("an event's text is read as markup in %q", message.Markup())
	}
	if strings.ContainsAny(message.Text+message.String(), "\u202e\x1b\x00") {
		t.Errorf("a control character is left in %q", message)
	}
}

func TestLinkLeadsToTheReviewWhateverItsID(t *testing.T) {
	server, d := channel(t)
	deliver(t, d, [][]publish.Message{{publishtest.Decision(t, "ci", "a/b#1@c d+e&f|<!here>é%")}})
	want := "<https://gavel.example.com/#/reviews/ci/a%2Fb%231%40c%20d%2Be%26f%7C%3C%21here%3E%C3%A9%25|Open in the console>"
	if got := server.Messages()[0].Active(); !slices.Equal(got, []string{want}) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestNoLinkWithoutAPublicURL(t *testing.T) {
	server := slacktest.New(t, 0)
	deliver(t, open(t, config.Slack{WebhookURL: server.WebhookURL}, "", slack.NewPacer(0)), [][]publish.Message{{publishtest.Decision(t, "ci", "r")}})
	if got := server.Messages()[0].Active(); len(got) > 0 {
		t.Errorf("got the links %q", got)
	}
}

func FuzzAnyTextStaysText(f *testing.F) {
	f.Add("<!channel> @here &amp;", uint8(1))
	f.Add("🧨<", uint8(200))
	f.Fuzz(func(t *testing.T, text string, times uint8) {
		server, d := channel(t)
		deliver(t, d, publish.Groups(publishtest.Sample(t, "panel", strings.Repeat(text[:min(len(text), 40)], int(times))), 1))
		checkInert(t, server.Messages()[0])
	})
}

// namesAFact is a user's policy that takes a fact's name from an event.
type namesAFact struct{ aggregate.Policy }

func (namesAFact) Describe() aggregate.Description {
	return aggregate.Description{Name: "own", Version: 1}
}

func (namesAFact) Present(*events.Decision) aggregate.Presentation {
	return aggregate.Presentation{Facts: []aggregate.Fact{{Name: "Risk", Value: "amber"}, {Name: "<!channel> _MARKUP_", Value: "7"}}}
}

func TestAUsersPolicyShowsItsFactsAsText(t *testing.T) {
	report.UsePolicies(aggregate.New(namesAFact{}))
	t.Cleanup(func() { report.UsePolicies(aggregate.New()) })
	message := publishtest.Decision(t, "ci", "r")
	decision := *message.Data.(*events.Decision)
	decision.Policy, decision.PolicyVersion = "own", 1
	message.Data = &decision
	server, d := channel(t)
	deliver(t, d, [][]publish.Message{{message}})
	posted := server.Messages()[0]
	checkInert(t, posted)
	if text := posted.String(); !strings.Contains(text, "*Risk*  amber") || !strings.Contains(text, "_MARKUP_  7") {
		t.Errorf("got %s", text)
	}
}

func TestACodeReviewListsWhatIsReportedAndCountsTheRest(t *testing.T) {
	server, d := channel(t)
	deliver(t, d, publish.Groups(publishtest.Sample(t, "code_review", ""), 1))
	golden.File(t, filepath.Join("testdata", "code_review.txt"), server.Messages()[0].Text+"\n"+server.Messages()[0].String()+"\n")
	deliver(t, d, publish.Groups(publishtest.Sample(t, "code_review", " <!channel> *MARKUP* "+strings.Repeat("&", 500)), 1))
	checkInert(t, server.Messages()[1])
}
