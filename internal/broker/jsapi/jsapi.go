// Package jsapi finds the JetStream that a connection uses, and keeps within its account's limits.
//
// Behind a leaf node, JetStream is addressed by its domain. The domain says how one connection reaches
// the streams, so it is set once on the connection, and every part that shares the connection follows it.
package jsapi

import (
	"context"
	"fmt"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"time"
	"weak"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// domains maps a weak.Pointer[nats.Conn] to its domain.
var domains sync.Map

var domainName = regexp.MustCompile(`^[^\s.*>]*$`)

// CheckDomain refuses a name that cannot be part of a subject.
func CheckDomain(domain string) error {
	if !domainName.MatchString(domain) {
		return fmt.Errorf("the JetStream domain %.40q has a space, a dot or a wildcard; give the name in the server's jetstream.domain, such as hub", domain)
	}
	return nil
}

// SetDomain sets the JetStream domain that New uses for this connection. An empty domain means the server's own.
func SetDomain(conn *nats.Conn, domain string) error {
	if err := CheckDomain(domain); err != nil {
		return err
	}
	key := weak.Make(conn)
	domains.Store(key, domain)
	runtime.AddCleanup(conn, func(key weak.Pointer[nats.Conn]) { domains.Delete(key) }, key)
	return nil
}

// Domain returns what SetDomain has set.
func Domain(conn *nats.Conn) string {
	stored, _ := domains.Load(weak.Make(conn))
	domain, _ := stored.(string)
	return domain
}

// New is jetstream.New in the connection's domain.
func New(conn *nats.Conn, options ...jetstream.JetStreamOpt) (jetstream.JetStream, error) {
	if domain := Domain(conn); domain != "" {
		return jetstream.NewWithDomain(conn, domain, options...)
	}
	return jetstream.New(conn, options...)
}

// Prefix returns the start of the API's subjects, with its final dot.
func Prefix(js jetstream.JetStream) string {
	switch options := js.Options(); {
	case options.Domain != "":
		return "$JS." + options.Domain + ".API."
	case options.APIPrefix != "":
		return strings.TrimSuffix(options.APIPrefix, ".") + "."
	}
	return jetstream.DefaultAPIPrefix
}

// WriteSubject returns where to publish a message that is to be stored on subject.
// A bucket's subjects do not cross a leaf node's link, so they go by way of the domain's API.
func WriteSubject(js jetstream.JetStream, subject string) string {
	if js.Options().Domain != "" && strings.HasPrefix(subject, "$KV.") {
		return Prefix(js) + subject
	}
	return subject
}

// HideDeadline returns a context that ends with ctx, but shows no deadline. The client library gives a request
// a timeout only if its context has no deadline. Otherwise it waits for a lost request until that deadline, however far off.
func HideDeadline(ctx context.Context) context.Context { return noDeadline{ctx} }

type noDeadline struct{ context.Context }

func (noDeadline) Deadline() (deadline time.Time, ok bool) { return time.Time{}, false }

// IsConflict reports whether a conditional write failed because of another write, which may still be in flight.
func IsConflict(err error) bool {
	return Code(err) == jetstream.JSErrCodeStreamWrongLastSequence || Code(err) == jetstream.JSErrCodeStreamWrongLastSequenceConstant
}
