package slack

import (
	"context"
	"sync"
	"time"

	"github.com/gavel/gavel/internal/lib/parallel"
	"github.com/gavel/gavel/internal/publish"
)

// Interval is Slack's rate: about one message a second to a channel or a webhook.
const Interval = time.Second

// Pacer spaces out the posts to each channel.
type Pacer struct {
	interval time.Duration

	mu       sync.Mutex
	channels map[string]*channelLimiter
}

// NewPacer returns a pacer that leaves interval between two posts to one channel.
func NewPacer(interval time.Duration) *Pacer {
	return &Pacer{interval: interval, channels: map[string]*channelLimiter{}}
}

func (p *Pacer) channel(name string) *channelLimiter {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.channels[name] == nil {
		p.channels[name] = &channelLimiter{interval: p.interval, open: make(chan struct{}, 1)}
		p.channels[name].open <- struct{}{}
	}
	return p.channels[name]
}

type channelLimiter struct {
	interval time.Duration
	// open holds a token whenever the next post may go.
	open chan struct{}
}

// do posts when it is the channel's turn. The interval starts when a post ends,
// because a slow request may reach Slack just before the next one.
func (t *channelLimiter) do(ctx context.Context, post func() error) error {
	if _, err := parallel.Receive(ctx, t.open); err != nil {
		return err
	}
	err := post()
	pause := t.interval
	if err != nil {
		// Retry-After applies to the whole channel, so other publishers wait too, but not so long that their attempts time out.
		pause = max(pause, min(publish.Classify(err).RetryAfter, publish.AttemptTimeout/2))
	}
	time.AfterFunc(pause, func() { t.open <- struct{}{} })
	return err
}
