package httpapi_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"reflect"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/gavel/gavel/internal/server"
	"github.com/gavel/gavel/internal/server/servertest"
)

// api calls a real service, and holds every reply to the OpenAPI document.
type api struct {
	*servertest.Service
	t         *testing.T
	token     string
	succeeded *sync.Map
}

func start(t *testing.T, configuration string, roles ...server.Role) api {
	t.Parallel()
	return api{Service: servertest.Start(t, configuration, roles...), t: t, succeeded: new(sync.Map)}
}

func (a api) as(token string) api {
	a.token = token
	return a
}

type reply struct {
	*http.Response
	text string
}

func (r reply) get(path string) string { return gjson.Get(r.text, path).String() }

// open sends a request. Its headers are names and values in turn.
func (a api) open(method, path, body string, headers ...string) *http.Response {
	a.t.Helper()
	request, err := http.NewRequestWithContext(a.t.Context(), method, a.URL+path, strings.NewReader(body))
	check(err)
	request.Close = true
	if a.token != "" {
		request.Header.Set("Authorization", "Bearer "+a.token)
	}
	for i := 0; i < len(headers); i += 2 {
		if request.Header.Set(headers[i], headers[i+1]); headers[i] == "Host" {
			request.Host = headers[i+1]
		}
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		a.t.Fatal(err)
	}
	return response
}

func (a api) want(status int, method, path, body string, headers ...string) reply {
	a.t.Helper()
	response := a.open(method, path, body, headers...)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	check(err)
	if response.StatusCode != status {
		a.t.Errorf("%s %.200s gave %d, want %d: %.500s", method, path, response.StatusCode, status, text)
	}
	if operation := loadSpec().check(a.t, response, text); status < 300 {
		a.succeeded.Store(operation, true)
	}
	return reply{response, string(text)}
}

// problem checks an error's status and code, and that its detail says something.
func (a api) problem(status int, code, detail, method, path, body string, headers ...string) reply {
	a.t.Helper()
	r := a.want(status, method, path, body, headers...)
	if r.get("code") != code || !strings.Contains(r.get("detail"), detail) {
		a.t.Errorf("%s %.200s gave %s, want the code %s and %q", method, path, r.text, code, detail)
	}
	return r
}

type stream struct {
	name  string
	t     *testing.T
	lines *bufio.Scanner
	id    string
}

func (a api) stream(path string, headers ...string) *stream {
	a.t.Helper()
	response := a.open("GET", path, "", headers...)
	a.t.Cleanup(func() { _ = response.Body.Close() })
	a.succeeded.Store(loadSpec().check(a.t, response, nil), true)
	return &stream{t: a.t, lines: bufio.NewScanner(response.Body)}
}

// next returns the review of the next decision, or "" when the stream ends.
func (s *stream) next() string {
	for s.lines.Scan() {
		switch field, value, _ := strings.Cut(s.lines.Text(), ": "); field {
		case "event":
			s.name = value
		case "":
			s.name = ""
		case "id":
			s.id = value
		case "data":
			return gjson.Get(value, "review").String()
		}
	}
	return ""
}

// decide makes a review with one seat, and fills it.
func (a api) decide(pipeline, review, verdict string) {
	a.t.Helper()
	path := "/v1/pipelines/" + pipeline + "/reviews/" + review
	a.want(202, "PUT", path, `{"judges":["a"]}`)
	a.want(202, "POST", path+"/verdicts", `{"judge":"a","verdict":"`+verdict+`"}`)
}

// triage makes a review that asks the user about S1 and S2, and returns the request's id.
func (a api) triage(pipeline, review string) string {
	a.t.Helper()
	path := "/v1/pipelines/" + pipeline + "/reviews/" + review
	a.want(202, "PUT", path, `{"policy":"triage","judges":["a","b","c"],"items":[{"id":"S1","title":"One"},{"id":"S2"}]}`)
	for judge, vote := range map[string]string{"a": "yes", "b": "no", "c": "no"} {
		a.want(202, "POST", path+"/verdicts", fmt.Sprintf(`{"judge":%q,"items":{"S1":%q,"S2":%[2]q}}`, judge, vote))
	}
	return a.want(200, "GET", path, "").get("request.request")
}

func cloudEvent(eventType, review, data string) string {
	return fmt.Sprintf(`{"specversion":"1.0","id":"%x","source":"test","type":%q,"subject":%q,"data":%s}`, data[:min(len(data), 80)], eventType, review, data)
}

func verdictEvent(review, judge, verdict string) string {
	return cloudEvent("gavel.verdict.v1", review, fmt.Sprintf(`{"judge":%q,"verdict":%q}`, judge, verdict))
}

func toJSON(value any) string {
	text, err := json.Marshal(value)
	check(err)
	return string(text)
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func equal(t testing.TB, what string, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}
