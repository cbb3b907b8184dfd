package consumer

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/broker/access"
	"github.com/gavel/gavel/internal/broker/denial"
)

// A call about settings may fail with a *events.Refusal that has one of these codes, or events.Invalid or events.TooLarge.
const (
	// NoSettings means that neither the configuration file nor an administrator has given the pipeline any.
	NoSettings events.Code = "no_settings"
	// Configured means that the configuration file names the pipeline, so only the file can change it.
	Configured events.Code = "configured"
	// Stale means that the settings are not the version that the change was based on.
	Stale events.Code = "stale"
	// KeepsLimits means that the change would raise or remove a limit, and the caller administers only some pipelines.
	KeepsLimits events.Code = "keeps_limits"
)

// AnyVersion stands in place of a version, to replace whatever settings a pipeline has.
const AnyVersion = -1

// adminTimeout limits a worker's time on one call. The caller waits a little longer, so a change cannot take effect long after it gave up.
const adminTimeout = 10 * time.Second

func errNoSettings(name string) error {
	return NoSettings.Errorf("the pipeline %s has no settings, so each review brings its own; give it some with `gavel pipeline set`", name)
}

// Admin changes and reads pipelines' settings by asking a running worker. On a server with users, it needs the role admin.
type Admin struct {
	Conn      *nats.Conn
	Namespace events.Namespace
	// By names who makes the changes. For a user with the role admin it is ignored, and the user's own name is recorded.
	By string
	// ForTeam refuses a change that raises or removes a limit. It is always on for a user who administers only some pipelines.
	ForTeam bool
}

type adminAction string

const (
	actionSet     adminAction = "set"
	actionDelete  adminAction = "delete"
	actionGet     adminAction = "get"
	actionHistory adminAction = "history"
	actionList    adminAction = "list"
)

type adminRequest struct {
	Action   adminAction         `json:"action"`
	By       string              `json:"by,omitempty"`
	ForTeam  bool                `json:"for_team,omitzero"`
	Version  int                 `json:"version,omitzero"`
	Settings *aggregate.Pipeline `json:"settings,omitzero"`
	// Skip is how many versions the caller has already received in earlier replies.
	Skip int `json:"skip,omitzero"`
}

type adminReply struct {
	Versions []PipelineVersion `json:"versions"`
	// More says that the rest did not fit one message.
	More    bool            `json:"more,omitzero"`
	Refusal *events.Refusal `json:"refusal,omitzero"`
	Failure string          `json:"failure,omitempty"`
}

// SetSettings gives a pipeline these settings, for the reviews that open after it returns. The version is the one to be
// replaced: 0 for a pipeline that has no settings, or AnyVersion. If the settings are already in force, nothing changes.
func (a Admin) SetSettings(ctx context.Context, name string, settings aggregate.Pipeline, version int) (PipelineVersion, error) {
	return a.askForOne(ctx, name, adminRequest{Action: actionSet, Settings: &settings, Version: version})
}

// DeleteSettings removes a pipeline's settings if they are this version, which may be AnyVersion. Its reviews stay.
func (a Admin) DeleteSettings(ctx context.Context, name string, version int) (PipelineVersion, error) {
	return a.askForOne(ctx, name, adminRequest{Action: actionDelete, Version: version})
}

// Settings is like Reader.Settings.
func (a Admin) Settings(ctx context.Context, name string) (PipelineVersion, error) {
	return a.askForOne(ctx, name, adminRequest{Action: actionGet})
}

// SettingsHistory is like Reader.SettingsHistory.
func (a Admin) SettingsHistory(ctx context.Context, name string) ([]PipelineVersion, error) {
	if err := events.CheckPipeline(name); err != nil {
		return nil, err
	}
	return a.ask(ctx, access.AdminSubject(a.Namespace, name), adminRequest{Action: actionHistory})
}

// AllSettings is like Reader.AllSettings, for the pipelines that the credential administers.
func (a Admin) AllSettings(ctx context.Context) ([]PipelineVersion, error) {
	return a.ask(ctx, access.PipelinesSubject(a.Namespace), adminRequest{Action: actionList})
}

func (a Admin) askForOne(ctx context.Context, name string, request adminRequest) (PipelineVersion, error) {
	if err := events.CheckPipeline(name); err != nil {
		return PipelineVersion{}, err
	}
	request.By = a.By
	request.ForTeam = a.ForTeam
	versions, err := a.ask(ctx, access.AdminSubject(a.Namespace, name), request)
	if err != nil {
		return PipelineVersion{}, err
	}
	if len(versions) != 1 {
		return PipelineVersion{}, errors.New("the reply is not a gavel worker's; check the prefix")
	}
	return versions[0], nil
}

func (a Admin) ask(ctx context.Context, subject string, request adminRequest) (all []PipelineVersion, err error) {
	for {
		request.Skip = len(all)
		reply, err := a.call(ctx, subject, request)
		switch {
		case err != nil:
			return nil, err
		case reply.Refusal != nil:
			return nil, reply.Refusal
		case reply.Failure != "":
			return nil, errors.New(reply.Failure)
		}
		all = append(all, reply.Versions...)
		if !reply.More {
			return all, nil
		}
	}
}

func (a Admin) call(ctx context.Context, subject string, request adminRequest) (reply adminReply, err error) {
	if err := checkSettingsSize(request.Settings); err != nil {
		return reply, err
	}
	body, err := json.Marshal(request)
	if err != nil {
		return reply, err
	}
	ctx, cancel := context.WithTimeout(ctx, adminTimeout+2*time.Second)
	defer cancel()
	denials := denial.Watch(a.Conn)
	msg, err := a.Conn.RequestWithContext(ctx, subject, body)
	err = denials.Explain(err)
	switch {
	case errors.Is(err, nats.ErrNoResponders), errors.Is(err, nats.ErrPermissionViolation):
		return reply, errors.New("no worker answers; this credential needs the role admin for the pipeline, and `gavel serve` must be running")
	case err != nil:
		return reply, fmt.Errorf("no reply from a worker (%w); `gavel pipeline get` shows what is in force", err)
	}
	err = json.Unmarshal(msg.Data, &reply)
	return reply, err
}
