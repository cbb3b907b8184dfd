package httpapi

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"strings"

	"github.com/cloudevents/sdk-go/v2/binding"
	"github.com/cloudevents/sdk-go/v2/binding/format"
	"github.com/cloudevents/sdk-go/v2/binding/spec"
	cehttp "github.com/cloudevents/sdk-go/v2/protocol/http"
	"github.com/cloudevents/sdk-go/v2/types"
	"github.com/nats-io/nats.go"

	"github.com/gavel/gavel/events"
)

// logEntry is an event as the log stores it. The SDK's HTTP binding writes into it, in the mode that the request used.
// So it gets only the event's attributes, and no header that is secret or that NATS would act on.
type logEntry struct {
	header     nats.Header
	body       []byte
	structured bool
}

// readBinding copies a request's event. It does not validate the event: the log's decoder does that, as for every sender.
func readBinding(ctx context.Context, header http.Header, body []byte) (*logEntry, error) {
	header = header.Clone()
	// The binding panics on an extension without a name.
	header.Del("Ce-")
	version := header.Get("Ce-Specversion")
	if version == "" {
		// curl and many other clients send a structured event under some other content type.
		header.Set("Content-Type", events.ContentType)
	} else {
		// The binding ignores the headers of an unknown version. Give it 1.0, and put the real version back below for the decoder to report.
		header.Set("Ce-Specversion", spec.V1.String())
	}
	entry := &logEntry{header: nats.Header{}}
	message := cehttp.NewMessage(header, io.NopCloser(bytes.NewReader(body)))
	if _, err := binding.DirectWrite(ctx, message, entry, entry); err != nil {
		return nil, events.Malformed.Errorf("not a CloudEvent: %v", err)
	}
	if !entry.structured {
		entry.header.Set("ce-specversion", version)
	}
	return entry, nil
}

func (e *logEntry) SetStructuredEvent(_ context.Context, f format.Format, event io.Reader) error {
	e.structured = true
	e.header.Set("Content-Type", f.MediaType())
	return e.SetData(event)
}

func (e *logEntry) SetAttribute(attribute spec.Attribute, value any) error {
	text, err := types.Format(value)
	e.header.Set("ce-"+attribute.Name(), text)
	return err
}

// SetExtension does not overwrite an attribute of the same name. So Content-Type wins over Ce-Datacontenttype.
func (e *logEntry) SetExtension(name string, value any) error {
	text, err := types.Format(value)
	key := "ce-" + strings.ToLower(name)
	if e.header.Get(key) == "" {
		e.header.Set(key, text)
	}
	return err
}

func (e *logEntry) SetData(data io.Reader) (err error) {
	e.body, err = io.ReadAll(data)
	return err
}

func (*logEntry) Start(context.Context) error { return nil }
func (*logEntry) End(context.Context) error   { return nil }
