package access_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/nats-io/nats.go"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/consumer"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/broker/access"
	"github.com/gavel/gavel/internal/broker/natstest"
	"github.com/gavel/gavel/internal/lib/lists"
)

func TestAnAdministratorActsOnlyInTheirPipelinesAndUnderTheirOwnName(t *testing.T) {
	s := newSite(t)
	lead := user("lead", "", access.Admin)
	lead.Pipelines = []string{"ours", "team"}
	platform := access.User{Name: "platform", Password: password, Roles: []access.Role{access.Admin}}
	natstest.Must(0, s.Server.SetUsers(append(s.users, lead, platform)))(t)
	set := func(name, pipeline string, openReviews int) (consumer.PipelineVersion, error) {
		admin := consumer.Admin{Conn: s.connect(name), By: "somebody else"}
		return admin.SetSettings(s.ctx, pipeline, aggregate.Pipeline{Limits: aggregate.Limits{OpenReviews: openReviews}}, consumer.AnyVersion)
	}
	for _, step := range []struct {
		name, pipeline string
		limit          int
		refusal        string
	}{
		{"lead", "team", 5, ""},
		{"lead", "team", 6, "only an administrator of every pipeline"},
		{"platform", "team", 6, ""},
		{"lead", "other", 1, "needs the role admin"},
		{"ci", "ours", 1, "needs the role admin"},
	} {
		version, err := set(step.name, step.pipeline, step.limit)
		if (err == nil) != (step.refusal == "") || err == nil && version.By != step.name || !strings.Contains(fmt.Sprint(err), step.refusal) {
			t.Errorf("%+v: got %+v, %v", step, version, err)
		}
	}
	listed := natstest.Must(consumer.Admin{Conn: s.connect("lead")}.AllSettings(s.ctx))(t)
	if names := lists.Map(listed, func(v consumer.PipelineVersion) string { return v.Name }); !slices.Equal(names, lead.Pipelines) {
		t.Errorf("the list has %v", names)
	}

	natstest.Must(0, s.Client.Submit(s.ctx, "ours", "secret", events.Verdict{Judge: "other", Verdict: "yes"}))(t)
	var refused sync.WaitGroup
	for _, try := range [][3]string{{"lead", "theirs", "lead"}, {"lead", "ours", "platform"}, {"ci", "ours", "ci"}} {
		c := s.as(try[0])
		refused.Go(func() {
			if _, err := c.Erase(s.ctx, try[1], events.Erasure{Review: "secret", By: try[2], Reason: "A test."}); !errors.Is(err, nats.ErrPermissionViolation) {
				t.Errorf("%s erases in %s as %s: %v", try[0], try[1], try[2], err)
			}
		})
	}
	refused.Wait()
	if erased := natstest.Must(s.as("lead").Erase(s.ctx, "ours", events.Erasure{Review: "secret", By: "lead", Reason: "A test."}))(t); erased[0].By != "lead" {
		t.Errorf("got %+v", erased[0])
	}
}
