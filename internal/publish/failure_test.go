package publish_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/gavel/gavel/internal/publish"
)

func TestAReceiverThatRepeatsTheRequestGivesAwayNoSecret(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.Error(w, fmt.Sprintf("cannot POST %s with %s", r.RequestURI, r.Header.Get("Authorization")), http.StatusUnauthorized)
	}))
	defer server.Close()
	address := get(publish.ParseHTTPURL(strings.Replace(server.URL, "//", "//ci:hunter2@", 1) + "/hook/path-is-a-secret?key=query-is-a-secret"))(t)
	request := get(http.NewRequestWithContext(t.Context(), http.MethodPost, address.String(), nil))(t)
	reply := get(publish.Do(server.Client(), request))(t)
	const want = "401 Unauthorized: cannot POST [secret] with Basic [secret]"
	if got := publish.URLSecrets(address).Hide(errors.New(reply.String())); got.Error() != want {
		t.Errorf("got %v", got)
	}
	server.Close()
	if _, err := publish.Do(server.Client(), request); err == nil || strings.Contains(err.Error(), "secret") {
		t.Errorf("with no answer, got %v", err)
	}
}
