package server

import (
	"context"

	"github.com/gavel/gavel/client"
	"github.com/gavel/gavel/consumer"
	"github.com/gavel/gavel/internal/agent/inbox"
	"github.com/gavel/gavel/internal/broker/election"
	"github.com/gavel/gavel/internal/config"
	"github.com/gavel/gavel/internal/server/slackbuttons"
)

// buttons returns one listener for each Slack app. Several processes can listen at once, because Slack sends each click to only one.
func (s *Service) buttons(ctx context.Context, publishers []config.Publisher) (parts []func(context.Context) error, err error) {
	apps := map[string]bool{}
	for _, p := range publishers {
		if p.Slack == nil || p.Slack.AppToken == "" || apps[p.Slack.AppToken] {
			continue
		}
		apps[p.Slack.AppToken] = true
		ns := s.Config.Storage.Prefix
		in := inbox.Inbox{People: s.Config.People}
		if in.Client, err = client.New(s.Conn, client.Options{Namespace: ns, Source: "urn:gavel:slack"}); err != nil {
			return nil, err
		}
		err = election.Await(ctx, s.Logger, func(ctx context.Context) (err error) {
			in.Reader, err = consumer.NewReader(ctx, s.Conn, ns, s.Engine)
			return err
		})
		if err != nil {
			return nil, err
		}
		options := slackbuttons.Options{
			AppToken: p.Slack.AppToken, Token: p.Slack.Token, APIURL: p.Slack.APIURL, Inbox: in, Logger: s.Logger.With("publisher", p.Name),
		}
		parts = append(parts, func(ctx context.Context) error { return slackbuttons.Listen(ctx, options) })
	}
	return parts, nil
}
