package jsapi_test

import (
	"reflect"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/gavel/gavel/internal/broker/jsapi"
	"github.com/gavel/gavel/internal/broker/natstest"
)

func TestABucketIsTheKVAPIsAlsoWhereTheServerRefusesThat(t *testing.T) {
	connect := func(t *testing.T, config string) jetstream.JetStream {
		return natstest.Must(jsapi.New(natstest.Connect(t, natstest.Start(t, config).URL())))(t)
	}
	plain := connect(t, "")
	natstest.Must(plain.CreateKeyValue(t.Context(), jetstream.KeyValueConfig{Bucket: "b", Description: "about", History: 5, MaxBytes: 1 << 20}))(t)
	model := natstest.Must(plain.Stream(t.Context(), "KV_b"))(t).CachedInfo().Config

	for name, c := range map[string]struct {
		server string
		window time.Duration
	}{
		"no limit":         {"", 2 * time.Minute},
		"a shorter window": {"jetstream {limits {duplicate_window: 1s}}", time.Second},
		"no right to ask":  {`no_auth_user: u, authorization {users: [{user: u, password: p, permissions: {publish: {deny: "$JS.API.INFO"}}}]}`, 2 * time.Minute},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			js := connect(t, c.server)
			bucket := jsapi.Bucket("b", "about", 5)
			bucket.MaxBytes = 1 << 20
			have := natstest.Must(bucket.Ensure(t.Context(), js))(t)
			want := model
			want.Duplicates = c.window
			if !reflect.DeepEqual(have, want) {
				t.Errorf("the stream is\n%+v\nwant\n%+v", have, want)
			}
			kv := natstest.Must(js.KeyValue(t.Context(), "b"))(t)
			natstest.Must(kv.PutString(t.Context(), "key", "value"))(t)
			if got := natstest.Must(kv.Get(t.Context(), "key"))(t).Value(); string(got) != "value" {
				t.Errorf("the key holds %q", got)
			}
		})
	}
}
