package audit

import (
	"bytes"
	"strings"
	"testing"

	"github.com/gavel/gavel/events"
)

func TestAFetchedBundleGetsANewSealOnlyIfItIsWhole(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.work()
	// The bundle is too large to stay in memory.
	for _, judge := range trio.Judges {
		r.put("p", "r", judge, &events.Verdict{Verdict: "approve", Reasoning: strings.Repeat("word ", 80_000)})
	}
	must(r.Wait(r.ctx, "p", "r"))
	whole := r.export(Selection{})
	again := func(bundle []byte) ([]byte, error) {
		source, release, err := Fetch(bytes.NewReader(bundle))
		r.ok(err)
		defer release()
		var out bytes.Buffer
		_, err = Export(r.ctx, &out, source, engine, key)
		return out.Bytes(), err
	}
	summary, problems, err := replayBundle(bytes.NewReader(must(again(whole))), Options{Trust: trusted})
	if err != nil || problems != nil || summary.Same != 1 || summary.Seal == nil {
		t.Errorf("got %+v, %+v, %v", summary, problems, err)
	}
	for want, damaged := range map[string][]byte{
		"was edited": bytes.Replace(whole, []byte("approve"), []byte("reject"), 1),
		"cut short":  whole[:bytes.LastIndex(whole, []byte(`{"kind":"seal"`))],
	} {
		out, err := again(damaged)
		if err == nil || !strings.Contains(err.Error(), want) || bytes.Contains(out, []byte(`{"kind":"seal"`)) {
			t.Errorf("got %v, want no seal and %q", err, want)
		}
		if bytes.Contains(out, []byte("reject")) {
			t.Errorf("%s: the edited line was written with a new checksum", want)
		}
	}
}
