package httpapi

import (
	"net/http"
	"reflect"
	"testing"

	"github.com/nats-io/nats.go"

	"github.com/gavel/gavel/events"
)

func TestWhatTheBindingStores(t *testing.T) {
	structured := nats.Header{"Content-Type": {events.ContentType}}
	for name, c := range map[string]struct {
		sent http.Header
		want nats.Header
	}{
		"no content type":     {http.Header{}, structured},
		"curl's content type": {http.Header{"Content-Type": {"application/x-www-form-urlencoded"}, "Ce-Id": {"1"}}, structured},
		"both modes":          {http.Header{"Content-Type": {"Application/CloudEvents+JSON; charset=utf-8"}, "Ce-Specversion": {"1.0"}}, structured},
		"binary": {
			http.Header{
				"Ce-Specversion": {"1.0"}, "Ce-Id": {"1"}, "Ce-Time": {"yesterday"}, "Ce-Subject": {"a%20b"}, "Ce-My-Own": {"x"}, "Ce-": {"nameless"},
				"Content-Type": {"application/json"}, "Ce-Datacontenttype": {"text/plain"}, "Authorization": {"Bearer secret"}, "Nats-Msg-Id": {"7"},
			},
			nats.Header{
				"ce-specversion": {"1.0"}, "ce-id": {"1"}, "ce-time": {"yesterday"}, "ce-subject": {"a%20b"}, "ce-my-own": {"x"},
				"ce-datacontenttype": {"application/json"},
			},
		},
		"a quoted version":   {http.Header{"Ce-Specversion": {`"1.0"`}}, nats.Header{"ce-specversion": {`"1.0"`}}},
		"an unknown version": {http.Header{"Ce-Specversion": {"9"}}, nats.Header{"ce-specversion": {"9"}}},
	} {
		const body = `{ "as": "it came" }`
		entry, err := readBinding(t.Context(), c.sent, []byte(body))
		if err != nil || !reflect.DeepEqual(entry.header, c.want) || string(entry.body) != body {
			t.Errorf("%s: got %+v, %v", name, entry, err)
		}
	}
}
