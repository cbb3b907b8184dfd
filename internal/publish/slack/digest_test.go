package slack_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/config"
	"github.com/gavel/gavel/internal/publish"
	"github.com/gavel/gavel/internal/publish/publishtest"
	"github.com/gavel/gavel/internal/publish/slack"
)

func backlog(t *testing.T, pipeline string, size int, suffix string) []publish.Message {
	t.Helper()
	sample := publishtest.Sample(t, "vote", "")[0]
	messages := make([]publish.Message, size)
	for i := range messages {
		messages[i] = publishtest.Copy(t, sample, pipeline, fmt.Sprintf("%s-%04d%s", pipeline, i, suffix))
	}
	return messages
}

func TestQuietPipelineGoesFirstAndInFull(t *testing.T) {
	server, d := channel(t)
	deliver(t, d, d.Plan(append(backlog(t, "busy", 2000, ""), backlog(t, "quiet", 1, "")...)))
	posted := server.Messages()
	if len(posted) != 2 || !strings.Contains(posted[0].String(), "quiet-0000") || !strings.Contains(posted[0].String(), "Judges") {
		t.Fatalf("got %d messages, the first:\n%s", len(posted), posted[0])
	}
	if digest := posted[1].String(); !strings.Contains(digest, "2000 decisions in busy") || !strings.Contains(digest, "and 1980 more") {
		t.Errorf("the digest does not account for the backlog:\n%s", digest)
	}
}

func TestDigestsNameEveryReviewWithinTheLimits(t *testing.T) {
	for name, suffix := range map[string]string{"short ids": "", "long ids": strings.Repeat("<", 190)} {
		t.Run(name, func(t *testing.T) {
			server, d := channel(t)
			messages := append(backlog(t, "a", 600, suffix), backlog(t, "b", 7, suffix)...)
			deliver(t, d, d.Plan(messages))
			var all strings.Builder
			for _, message := range server.Messages() {
				checkInert(t, message)
				all.WriteString(message.String())
			}
			for _, message := range messages {
				if id := strings.TrimSuffix(message.Event.Subject, suffix); strings.Count(all.String(), id) != 1 {
					t.Fatalf("%s is not named exactly once", id)
				}
			}
			if posts := len(server.Messages()); posts > len(messages)/10 {
				t.Errorf("%d events took %d posts", len(messages), posts)
			}
		})
	}
}

func TestAQuietPipelinesQuestionGoesFirst(t *testing.T) {
	var questions []publish.Message
	for _, pipeline := range []string{"busy", "busy", "busy", "quiet"} {
		questions = append(questions, publish.Message{Pipeline: pipeline, Data: &events.Request{Role: events.RoleUser}})
	}
	plan := open(t, config.Slack{Token: "xoxb-1", Channel: "C1", AppToken: "xapp-1"}, "", slack.NewPacer(0)).Plan(questions)
	if len(plan) != len(questions) || plan[0][0].Pipeline != "quiet" {
		t.Errorf("got %d posts, the first for %s", len(plan), plan[0][0].Pipeline)
	}
}
