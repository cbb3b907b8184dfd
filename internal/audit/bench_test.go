package audit

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/broker/natstest"
)

// BenchmarkReplay has a worker drain a backlog of b.N reviews, and then replays, exports and replays the bundle.
// The worker signs, and the replays check no signature. Run it with a count, such as -benchtime 20000x.
func BenchmarkReplay(b *testing.B) {
	const judges, interleaved, pipelines = 5, 2000, 16
	r := newRig(b)
	r.ctx = b.Context()
	r.work()()
	words := strings.Fields("retry token cache queue timeout index lock socket buffer header schema migration handler cursor limit signal")
	phrase := func(seed, length int) (text string) {
		for i := range length {
			text += words[(seed*7+i*(seed%5+1)+i*i)%len(words)] + " "
		}
		return text
	}
	for start := 0; start < b.N; start += interleaved {
		for judge := range judges {
			for i := start; i < min(start+interleaved, b.N); i++ {
				seed := i + judge/2
				verdict := &events.Verdict{
					Verdict: []string{"approve", "approve", "reject"}[seed%3], Reasoning: phrase(seed, 40),
					Findings: []events.Finding{{Title: phrase(seed+1, 7), Detail: phrase(seed+2, 12)}, {Title: phrase(seed+3, 7), Detail: phrase(seed+4, 12)}},
				}
				body := must(must(events.New("bench", "1", fmt.Sprint("review-", i), verdict)).MarshalJSON())
				must(r.js.PublishAsync(fmt.Sprintf("gavel.in.bench%d.judge%d", i%pipelines, judge), body))
			}
			<-r.js.PublishAsyncComplete()
		}
	}
	measure := func(name string, work func()) {
		start := time.Now()
		work()
		b.ReportMetric(float64(judges*b.N)/time.Since(start).Seconds(), name+"-verdicts/s")
	}
	var stop func()
	measure("live", func() {
		stop = r.work()
		natstest.Eventually(b, func() error {
			if have := must(r.js.Stream(r.ctx, "GAVEL_DECISIONS")).CachedInfo().State.Msgs; have < uint64(b.N) {
				return fmt.Errorf("%d decisions", have)
			}
			return nil
		})
	})
	stop()
	check := func(s Summary, problems []Problem) {
		if s.Same != b.N || problems != nil {
			b.Fatalf("%+v %+v", s, problems)
		}
	}
	measure("replay", func() { check(r.replay(Options{})) })
	file := must(os.Create(filepath.Join(b.TempDir(), "bundle")))
	defer func() { _ = file.Close() }()
	measure("export", func() {
		live := must(OpenLive(r.ctx, r.conn, "", Selection{}))
		defer live.Close()
		must(Export(r.ctx, file, live, engine, key))
	})
	must(file.Seek(0, io.SeekStart))
	measure("bundle", func() {
		s, problems, err := replayBundle(file, Options{})
		r.ok(err)
		check(s, problems)
	})
}
