package slack

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/slack-go/slack"

	"github.com/gavel/gavel/internal/lib/retry"
	"github.com/gavel/gavel/internal/publish"
)

// hook posts to an incoming webhook. slack-go's own function drops Slack's error word, and puts the URL in its errors.
type hook struct {
	client *http.Client
	url    *url.URL
}

func (h hook) send(ctx context.Context, p *post) error {
	body, err := json.Marshal(struct {
		Text        string        `json:"text"`
		Blocks      []slack.Block `json:"blocks"`
		Mrkdwn      bool          `json:"mrkdwn"`
		UnfurlLinks bool          `json:"unfurl_links"`
		UnfurlMedia bool          `json:"unfurl_media"`
	}{Text: p.notification, Blocks: p.blocks})
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, h.url.String(), bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	reply, err := publish.Do(h.client, request)
	if err != nil {
		return err
	}
	word := reply.Text
	// Workflow webhooks and some proxies answer as the Web API does.
	if answer := (slack.SlackResponse{}); json.Unmarshal([]byte(word), &answer) == nil && answer.Error != "" {
		word = answer.Error
	} else if reply.OK() {
		return nil
	}
	failure := refusal(reply.String(), word)
	failure.RetryAfter = reply.RetryAfter
	failure.Permanent = failure.Permanent || remedy(word) == "" && (reply.Status == http.StatusBadRequest || reply.Status == http.StatusRequestEntityTooLarge)
	return failure
}

// bot posts with chat.postMessage.
type bot struct {
	api     *slack.Client
	client  *http.Client
	channel string
	// retryAfter is from the latest answer. slack-go reads the header only with the status 429.
	retryAfter time.Duration
}

func newBot(client *http.Client, api *url.URL, token, channel string) *bot {
	b := &bot{client: client, channel: channel}
	b.api = slack.New(token, slack.OptionHTTPClient(b), slack.OptionAPIURL(strings.TrimRight(api.String(), "/")+"/"))
	return b
}

// Do makes slack-go's requests.
func (b *bot) Do(request *http.Request) (*http.Response, error) {
	response, err := b.client.Do(request)
	if err == nil {
		b.retryAfter, _ = retry.After(response.Header)
	}
	return response, err
}

func (b *bot) send(ctx context.Context, p *post) error {
	b.retryAfter = 0
	_, timestamp, err := b.api.PostMessageContext(ctx, b.channel,
		slack.MsgOptionText(p.notification, false), slack.MsgOptionBlocks(p.blocks...),
		slack.MsgOptionDisableMarkdown(), slack.MsgOptionDisableLinkUnfurl(), slack.MsgOptionDisableMediaUnfurl())
	if err == nil && timestamp != "" {
		return nil
	}
	failure := botFailure(err)
	failure.RetryAfter = b.retryAfter
	return failure
}

func botFailure(err error) *publish.Failure {
	if err == nil {
		// slack-go treats any answer without an "error" member as a success, even if "ok" is false.
		return &publish.Failure{Reason: "the answer does not say that the message was posted; check api_url"}
	}
	if refused, ok := errors.AsType[slack.SlackErrorResponse](err); ok {
		return refusal(strings.TrimSpace(refused.Err+" "+strings.Join(refused.ResponseMetadata.Messages, "; ")), refused.Err)
	}
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return &publish.Failure{Reason: "no answer from Slack: " + failed.Err.Error()}
	}
	return &publish.Failure{Reason: err.Error()}
}

// refusal classifies one of Slack's error words. Only those that blame the
// message are permanent; an unknown word is retried, which loses nothing.
func refusal(answer, word string) *publish.Failure {
	failure := &publish.Failure{Reason: "Slack answered " + answer}
	switch word {
	case "invalid_blocks", "invalid_blocks_format", "invalid_payload", "invalid_attachments", "invalid_arguments",
		"msg_blocks_too_long", "msg_too_long", "no_text", "too_many_attachments":
		failure.Permanent = true
	}
	if advice := remedy(word); advice != "" {
		failure.Reason += "; " + advice
	}
	return failure
}

// remedy says what a person must do about an error word, if anything.
func remedy(word string) string {
	switch word {
	case "invalid_auth", "not_authed", "token_revoked", "token_expired", "account_inactive":
		return "configure a valid bot token"
	case "invalid_token", "no_service", "no_service_id", "no_team", "no_active_hooks", "team_disabled":
		return "make a new incoming webhook and configure its URL"
	case "missing_scope":
		return "give the app the chat:write scope"
	case "channel_not_found", "not_in_channel":
		return "check the channel, and invite the app to it"
	case "is_archived", "channel_is_archived":
		return "unarchive the channel or configure another"
	case "action_prohibited", "restricted_action", "posting_to_general_channel_denied":
		return "ask an admin to let the app post in the channel"
	}
	return ""
}
