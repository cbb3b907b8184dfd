package httpapi_test

import (
	"bufio"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/gavel/gavel/internal/broker/natstest"
	"github.com/gavel/gavel/internal/server/httpapi"
)

// decideLarge decides reviews r0, r1 and so on, whose decisions are sent in several pieces.
func (a api) decideLarge(count int) {
	for i := range count {
		path := fmt.Sprint("/v1/pipelines/p/reviews/r", i)
		a.want(202, "PUT", path, `{"judges":["a"]}`)
		a.want(202, "POST", path+"/verdicts", fmt.Sprintf(`{"judge":"a","verdict":"approve","reasoning":%q}`, strings.Repeat("word ", 30_000)))
		a.want(200, "GET", path+"/decision?wait=60s", "")
	}
}

// stalledClient takes a stream's first id, and then nothing until the test ends.
type stalledClient struct {
	*httptest.ResponseRecorder
	t       *testing.T
	stalled func()
}

func (c stalledClient) Write(text []byte) (int, error) {
	if !strings.Contains(string(text), "data: ") {
		return len(text), nil
	}
	c.stalled()
	<-c.t.Context().Done()
	return 0, c.t.Context().Err()
}

func TestStalledReadersShareOneCopyAndReadNoFurther(t *testing.T) {
	const readers, decisionBytes = 40, 150_000
	a := start(t, "")
	a.decideLarge(8)
	conn := natstest.Must(a.Conn.Opts.Connect())(t)
	t.Cleanup(conn.Close)
	handler := natstest.Must(httpapi.New(t.Context(), httpapi.Options{Conn: conn, Engine: a.Engine, Config: a.Config, Logger: a.Logger}))(t)
	var stalled sync.WaitGroup
	stalled.Add(readers)
	for i := range readers {
		path := fmt.Sprint("/v1/pipelines/p/decisions?after=0&amendments=", i%2 == 0)
		go handler.ServeHTTP(stalledClient{httptest.NewRecorder(), t, stalled.Done}, httptest.NewRequestWithContext(t.Context(), http.MethodGet, path, nil))
	}
	stalled.Wait()
	if read := conn.Stats().InBytes; read < decisionBytes || read > 4*decisionBytes {
		t.Errorf("%d readers that stall on their first decision have read %d bytes from NATS", readers, read)
	}
}

func TestAStreamIsWholeWhenNothingStaysCached(t *testing.T) {
	a := start(t, "")
	a.decideLarge(3)
	handler := natstest.Must(httpapi.New(t.Context(), httpapi.Options{Conn: a.Conn, Engine: a.Engine, Config: a.Config, Logger: a.Logger}))(t)
	handler.LimitFrames(0)
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	a.URL = server.URL
	response := a.open("GET", "/v1/pipelines/p/decisions?after=0", "")
	defer response.Body.Close()
	lines := bufio.NewReader(response.Body)
	for i := 0; i < 3; {
		data, isData := strings.CutPrefix(natstest.Must(lines.ReadString('\n'))(t), "data: ")
		if isData {
			review := gjson.Get(data, "review").String()
			equal(t, "the review", review, fmt.Sprint("r", i))
			equal(t, "its decision is whole", data == a.want(200, "GET", "/v1/pipelines/p/reviews/"+review+"/decision", "").text, true)
			i++
		}
	}
}

func TestReadersDoNotUseTheWorkersConnection(t *testing.T) {
	a := start(t, "")
	a.decideLarge(1)
	before := a.Conn.Stats().InBytes
	s := a.stream("/v1/pipelines/p/decisions?after=0")
	s.lines.Buffer(nil, 1<<20)
	equal(t, "the review", s.next(), "r0")
	if read := a.Conn.Stats().InBytes - before; read > 100_000 {
		t.Errorf("the workers' connection has read %d bytes", read)
	}
}
