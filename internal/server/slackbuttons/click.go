package slackbuttons

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/cenkalti/backoff/v7"
	"github.com/slack-go/slack"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/agent/inbox"
	"github.com/gavel/gavel/internal/lib/retry"
	post "github.com/gavel/gavel/internal/publish/slack"
)

const (
	clickTimeout = time.Minute
	updateTries  = 3
)

// handle turns a click into an answer. If that fails, a private message tells the person why.
func (l *listener) handle(ctx context.Context, click slack.InteractionCallback) {
	ctx, cancel := context.WithTimeout(ctx, clickTimeout)
	defer cancel()
	for _, action := range click.ActionCallback.BlockActions {
		button, ours := post.ReadButton(action.Value)
		if !ours {
			continue
		}
		log := l.Logger.With("pipeline", button.Pipeline, "review", button.Review, "item", button.Item, "slack_user", click.User.ID)
		stale, problem := l.answer(ctx, click.User.ID, button)
		var err error
		if stale {
			err = l.update(ctx, click, button)
		}
		if problem == nil {
			log.Info("answered in Slack", "choice", button.Choice)
		} else {
			log.Warn("a click in Slack was not taken", "reason", problem)
			_, postErr := l.api.PostEphemeralContext(ctx, click.Container.ChannelID, click.User.ID,
				slack.MsgOptionText("Your click was not taken.", false), slack.MsgOptionBlocks(post.Note("Your click was not taken: "+problem.Error())))
			err = errors.Join(err, postErr)
		}
		if err != nil {
			log.Warn("cannot show the result of a click in Slack", "error", l.secrets.Hide(err))
		}
	}
}

// answer sends a click as an answer. stale is set if the Slack message needs updating: the answer was accepted, or came too late.
func (l *listener) answer(ctx context.Context, member string, b post.Button) (stale bool, err error) {
	name := l.Inbox.People.InSlack(member)
	if name == "" {
		return false, fmt.Errorf("you %w; to be let in, have your member id, %s, listed under people in gavel's config file", inbox.ErrNotListed, member)
	}
	err = l.Inbox.Answer(ctx, aggregate.Key{Pipeline: b.Pipeline, Review: b.Review}, b.Role,
		events.Answer{Request: b.Request, By: name, Items: map[string]events.Choice{b.Item: {Choice: b.Choice}}})
	if inbox.IsLate(err) {
		return true, fmt.Errorf("this item no longer waits for an answer. %s", events.AsRefusal(err).Message)
	}
	return err == nil, err
}

// update replaces the buttons of every item that no longer waits. It reads the log,
// because the click's copy of the message may be older than other answers.
func (l *listener) update(ctx context.Context, click slack.InteractionCallback, clicked post.Button) error {
	status, err := l.Inbox.Reader.Show(ctx, clicked.Pipeline, clicked.Review)
	if err != nil {
		return err
	}
	blocks := click.Message.Blocks.BlockSet
	for i, block := range blocks {
		b, ours := buttonIn(block)
		switch answer := inbox.AnswerFor(status, b.Request, b.Item); {
		case !ours:
		case answer != nil:
			blocks[i] = post.Note(fmt.Sprintf("✔ %s chose %s", cmp.Or(answer.By, "Someone"), answer.Items[b.Item].Choice))
		case status.Request == nil || status.Request.Request != b.Request:
			blocks[i] = post.Note("No longer waiting for an answer")
		}
	}
	return retry.Do(ctx, retry.Every(0), func() error {
		_, _, _, err := l.api.UpdateMessageContext(ctx, click.Container.ChannelID, click.Container.MessageTs,
			slack.MsgOptionText(click.Message.Text, false), slack.MsgOptionBlocks(blocks...))
		if limited, ok := errors.AsType[*slack.RateLimitedError](err); ok {
			return backoff.RetryAfter(limited.RetryAfter, err)
		}
		return backoff.Permanent(err)
	}, backoff.WithMaxTries(updateTries))
}

func buttonIn(block slack.Block) (post.Button, bool) {
	if actions, ok := block.(*slack.ActionBlock); ok && actions.Elements != nil && len(actions.Elements.ElementSet) > 0 {
		if button, ok := actions.Elements.ElementSet[0].(*slack.ButtonBlockElement); ok {
			return post.ReadButton(button.Value)
		}
	}
	return post.Button{}, false
}
