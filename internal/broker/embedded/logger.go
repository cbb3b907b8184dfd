package embedded

import (
	"fmt"
	"log/slog"
	"strings"
	"sync/atomic"
)

// logger passes the server's log on. The server's Start returns no error, so the logger also keeps the first fatal message.
type logger struct {
	log   *slog.Logger
	fatal atomic.Pointer[string]
}

func (l *logger) Fatalf(format string, args ...any) {
	cause := fmt.Sprintf(format, args...)
	l.fatal.CompareAndSwap(nil, &cause)
}

// Warnf drops advice about the server's configuration file, which exists only in memory.
func (l *logger) Warnf(format string, args ...any) {
	if !strings.HasPrefix(format, "Plaintext passwords") {
		l.log.Warn(fmt.Sprintf(format, args...))
	}
}

func (l *logger) Errorf(format string, args ...any)  { l.log.Error(fmt.Sprintf(format, args...)) }
func (l *logger) Noticef(format string, args ...any) { l.log.Debug(fmt.Sprintf(format, args...)) }
func (*logger) Debugf(string, ...any)                {}
func (*logger) Tracef(string, ...any)                {}
