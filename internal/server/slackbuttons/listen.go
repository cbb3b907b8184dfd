// Package slackbuttons turns clicks on a request's buttons into answers. It
// connects to Slack over Socket Mode, so gavel needs no public endpoint.
package slackbuttons

import (
	"cmp"
	"context"
	"log/slog"
	"strings"
	"sync"
	"time"

	"github.com/slack-go/slack"
	"github.com/slack-go/slack/socketmode"

	"github.com/gavel/gavel/internal/agent/inbox"
	"github.com/gavel/gavel/internal/lib/retry"
	"github.com/gavel/gavel/internal/publish"
)

const (
	// refusedPause is the wait after Slack has refused the token, which a person must fix.
	refusedPause = time.Minute
	// backlog is how many clicks may wait their turn.
	backlog = 1024
)

// Options say which Slack app to listen as, and where its answers go.
type Options struct {
	// AppToken opens the socket. Token is the bot's token, which updates messages.
	AppToken, Token string
	// APIURL replaces https://slack.com/api/.
	APIURL string
	Inbox  inbox.Inbox
	Logger *slog.Logger
}

type listener struct {
	Options
	api     *slack.Client
	secrets publish.Secrets
}

// Listen takes clicks until ctx ends. If Slack fails, it logs that and tries again.
func Listen(ctx context.Context, o Options) error {
	appToken := strings.TrimSpace(o.AppToken)
	token := strings.TrimSpace(o.Token)
	base, err := publish.ParseHTTPURL(cmp.Or(o.APIURL, slack.APIURL))
	if err != nil {
		return err
	}
	client := publish.NewHTTPClient()
	defer client.CloseIdleConnections()
	l := &listener{Options: o, secrets: append(publish.URLSecrets(base), appToken, token)}
	l.api = slack.New(token, slack.OptionAppLevelToken(appToken), slack.OptionHTTPClient(client),
		slack.OptionAPIURL(strings.TrimRight(base.String(), "/")+"/"))
	socket := socketmode.New(l.api)
	clicks := make(chan slack.InteractionCallback, backlog)
	var running sync.WaitGroup
	running.Go(func() { l.connect(ctx, socket) })
	running.Go(func() { l.receive(ctx, socket, clicks) })
	// Handle clicks one at a time, so that two updates of one message cannot overwrite each other.
	for click := range clicks {
		l.handle(ctx, click)
	}
	running.Wait()
	return nil
}

func (l *listener) connect(ctx context.Context, socket *socketmode.Client) {
	for ctx.Err() == nil {
		if err := socket.RunContext(ctx); ctx.Err() == nil {
			l.Logger.Error("Slack's buttons do not work; check app_token, which needs the scope connections:write", "error", l.secrets.Hide(err))
		}
		_ = retry.Sleep(ctx, refusedPause)
	}
}

// receive acknowledges each envelope at once: Slack allows three seconds.
func (l *listener) receive(ctx context.Context, socket *socketmode.Client, clicks chan<- slack.InteractionCallback) {
	defer close(clicks)
	for {
		var event socketmode.Event
		select {
		case <-ctx.Done():
			return
		case event = <-socket.Events:
		}
		if event.Request != nil && event.Request.EnvelopeID != "" {
			_ = socket.AckCtx(ctx, event.Request.EnvelopeID, nil) // fails only when ctx has ended
		}
		switch data := event.Data.(type) {
		case *socketmode.ConnectedEvent:
			l.Logger.Info("listening for Slack's buttons")
		case *slack.ConnectionErrorEvent:
			l.Logger.Warn("cannot reach Slack for its buttons", "again_in", data.Backoff.String(), "error", l.secrets.Hide(data.ErrorObj))
		case slack.InteractionCallback:
			clicks <- data
		}
	}
}
