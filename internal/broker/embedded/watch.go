package embedded

import (
	"context"
	"strings"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/gavel/gavel/internal/lib/retry"
)

// roomToRestart is the free space, in bytes, that the store must have before a restart is worthwhile.
const roomToRestart = 4 << 20

// watch restarts the server once a full disk has room again. Nothing less helps: a failed write freezes its
// stream, and the server sets the store's size limit only when it starts.
func (s *instance) watch(ctx context.Context) {
	defer close(s.stopped)
	pauses := retry.Doubling(time.Second, time.Minute)
	pause := pauses.NextBackOff()
	for retry.Sleep(ctx, pause) == nil {
		why, used := stuck(s.nats.Load())
		if why == "" {
			pauses.Reset()
			pause = pauses.NextBackOff()
			continue
		}
		// The server sets its limit to three quarters of the sum of the free space and its store.
		if free, known := freeSpace(s.options.Dir); known && (free+used)/4*3 < used+roomToRestart {
			continue
		}
		s.options.Logger.Warn("restarting the embedded NATS server, as its disk has room", "cause", why)
		if err := s.restart(); err != nil {
			s.options.Logger.Error("the embedded NATS server is down", "error", err)
		}
		pause = pauses.NextBackOff() // back off, since the cause may not be the disk
	}
}

// stuck returns the reason that the server can store nothing more, or "" if it can. It also returns the bytes in use.
func stuck(running *server.Server) (why string, used uint64) {
	info, err := running.Jsz(nil)
	if err != nil || info.Disabled || !running.Running() {
		return "JetStream has stopped", 0
	}
	// Look only for write errors. The health check also fails briefly whenever a stream or a consumer is created or deleted.
	if health := running.Healthz(nil); strings.Contains(health.Error, "write error") {
		return health.Error, info.Store
	}
	if int64(info.Store)+server.MAX_PAYLOAD_SIZE > info.Config.MaxStore {
		return "the store is at its limit", info.Store
	}
	return "", info.Store
}

func (s *instance) restart() error {
	s.changing.Lock()
	defer s.changing.Unlock()
	options, err := s.configure()
	if err != nil {
		return err
	}
	shutDown(s.nats.Load())
	return s.launch(options)
}
