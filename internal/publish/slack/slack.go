// Package slack posts events to a channel as Block Kit messages, through an
// incoming webhook or with a bot token.
package slack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/gavel/gavel/internal/config"
	"github.com/gavel/gavel/internal/publish"
)

// Destination is one channel.
type Destination struct {
	send    func(context.Context, *post) error
	channel string
	pace    *channelLimiter
	console console
	buttons bool
	secrets publish.Secrets
	client  *http.Client
}

// New checks the options. It does not call Slack. If publicURL is set, messages link to the console there.
// All destinations that may post to the same channel must share one pacer.
func New(options config.Slack, publicURL string, pacer *Pacer) (*Destination, error) {
	// Buttons are useful only with the app token, with which gavel listens for the clicks.
	d := &Destination{console: console(strings.TrimRight(publicURL, "/")), buttons: options.AppToken != "", client: publish.NewHTTPClient()}
	var err error
	switch byToken := options.Token != "" || options.Channel != "" || options.APIURL != ""; {
	case options.WebhookURL != "" && byToken:
		return nil, errors.New("a webhook_url has its own channel; remove it, or remove token, channel and api_url")
	case options.WebhookURL != "":
		err = d.useWebhook(options)
	case options.Token != "" && options.Channel != "":
		err = d.useToken(options)
	default:
		return nil, errors.New("set webhook_url, or both token and channel")
	}
	if err != nil {
		return nil, err
	}
	d.pace = pacer.channel(d.channel)
	return d, nil
}

func (d *Destination) useWebhook(options config.Slack) error {
	address, err := publish.ParseHTTPURL(options.WebhookURL)
	if err != nil {
		return fmt.Errorf("webhook_url %w", err)
	}
	d.send = hook{d.client, address}.send
	d.secrets = publish.URLSecrets(address)
	d.channel = address.String()
	return nil
}

func (d *Destination) useToken(options config.Slack) error {
	api, err := publish.ParseHTTPURL(cmp.Or(options.APIURL, "https://slack.com/api"))
	if err != nil {
		return fmt.Errorf("api_url %w", err)
	}
	// A token that was read from a file often ends in a newline.
	token := strings.TrimSpace(options.Token)
	d.send = newBot(d.client, api, token, options.Channel).send
	d.secrets = append(publish.URLSecrets(api), token)
	d.channel = strings.TrimPrefix(options.Channel, "#")
	return nil
}

// Deliver posts one message: an event in full, or a digest of several.
func (d *Destination) Deliver(ctx context.Context, group []publish.Message) error {
	if len(group) > 1 {
		return d.post(ctx, digest(group, d.console))
	}
	return d.post(ctx, layOut(group[0], d.console, d.buttons && asksPerson(group[0])))
}

// Test posts a message that says it is a test.
func (d *Destination) Test(ctx context.Context) error {
	p := newPost("👋 Test message from gavel", "Test message from gavel")
	p.section("", "This publisher works. Its events will appear here.")
	p.footer("gavel publishers test", d.console.home())
	return d.post(ctx, p)
}

// Limit implements publish.Sharer: Slack's rate is for a channel, whoever posts.
func (d *Destination) Limit() string { return d.channel }

// Close drops idle connections.
func (d *Destination) Close() error {
	d.client.CloseIdleConnections()
	return nil
}

func (d *Destination) post(ctx context.Context, p *post) error {
	return d.secrets.Hide(d.pace.do(ctx, func() error { return d.send(ctx, p) }))
}

// console is the console's public URL without a final slash, or empty.
type console string

func (c console) home() string {
	if c == "" {
		return ""
	}
	return string(c) + "/"
}

func (c console) page(section, pipeline, id string) string {
	if c == "" {
		return ""
	}
	return string(c) + "/#/" + section + "/" + component(pipeline) + "/" + component(id)
}

// component encodes every reserved character, which url.PathEscape does not.
func component(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }
