package httpapi_test

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/gavel/gavel/internal/server/servertest"
)

// BenchmarkLongHistory times what the console asks for, over as many reviews as REVIEWS says, of which 3,000 are really decided.
// A quiet pipeline, an open review and a refusal are at the far end of the history.
func BenchmarkLongHistory(b *testing.B) {
	reviews, err := strconv.Atoi(cmp.Or(os.Getenv("REVIEWS"), "20000"))
	check(err)
	s := servertest.Start(b, "pipelines: {busy: {judges: [a]}, quiet: {judges: [a, b], timeout: 1d}}")
	call := func(b *testing.B, method, path, body string) {
		request, err := http.NewRequestWithContext(b.Context(), method, s.URL+"/v1/"+path, strings.NewReader(body))
		check(err)
		request.Header.Set("Content-Type", batchType)
		response, err := http.DefaultClient.Do(request)
		check(err)
		defer response.Body.Close()
		if text, _ := io.ReadAll(response.Body); response.StatusCode >= 300 {
			b.Fatalf("%s: %s", path, text)
		}
	}
	call(b, "POST", "pipelines/quiet/events", "["+verdictEvent("open", "a", "approve")+","+verdictEvent("open", "stranger", "approve")+"]")
	decide := func(from, to int) {
		var batch []string
		for i := from; i < to; i++ {
			batch = append(batch, verdictEvent(fmt.Sprint("review-", i), "a", []string{"approve", "reject"}[i%2]))
		}
		call(b, "POST", "pipelines/busy/events", "["+strings.Join(batch, ",")+"]")
		call(b, "GET", fmt.Sprintf("pipelines/busy/reviews/review-%d/decision?wait=10m", to-1), "")
		call(b, "GET", "reviews", "")
	}
	decide(0, 1000)
	copyRecords(b, s, reviews-3000)
	decide(1000, 2000)
	decide(2000, 3000)
	for _, path := range []string{
		"pipelines", "reviews", "pipelines/busy/reviews", "pipelines/quiet/reviews", "pipelines/busy/reviews?gate=fail", "reviews?phase=unfinished",
		"reviews?search=nowhere", "pipelines/busy/reviews/review-0", "requests", "refusals", "batches", "pipelines/busy/judges",
	} {
		b.Run(strings.ReplaceAll(path, "/", " "), func(b *testing.B) {
			for b.Loop() {
				call(b, "GET", path, "")
			}
		})
	}
}

// copyRecords lengthens the history far more quickly than deciding would. Lists read only these records.
func copyRecords(b testing.TB, s *servertest.Service, copies int) {
	js, err := jetstream.New(s.Conn, jetstream.WithPublishAsyncMaxPending(2000))
	check(err)
	bucket, err := js.Stream(b.Context(), "KV_gavel_reviews")
	check(err)
	record, err := bucket.GetLastMsgForSubject(b.Context(), "$KV.gavel_reviews.*.busy.*")
	check(err)
	for i := range copies {
		_, err := js.PublishAsync(fmt.Sprint(record.Subject, i), record.Data)
		if check(err); i%1000 == 0 || i == copies-1 {
			<-js.PublishAsyncComplete()
		}
	}
}
