package gcpace

import (
	"runtime"
	"runtime/metrics"
	"testing"
	"time"
)

func TestTheSettingFollowsTheLiveHeap(t *testing.T) {
	t.Setenv("GOGC", "")
	await := func(want uint64) {
		t.Helper()
		setting := []metrics.Sample{{Name: "/gc/gogc:percent"}}
		for began := time.Now(); time.Since(began) < time.Minute; {
			runtime.GC()
			if metrics.Read(setting); setting[0].Value.Uint64() == want {
				return
			}
		}
		t.Fatalf("GOGC is %d, want %d", setting[0].Value.Uint64(), want)
	}
	Keep()
	await(800)
	large := make([]byte, 2*leastGrowth)
	await(50)
	runtime.KeepAlive(large)
	await(800)
}
