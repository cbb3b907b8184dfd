package blob_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/gavel/gavel/internal/config"
	"github.com/gavel/gavel/internal/publish"
	"github.com/gavel/gavel/internal/publish/blob"
	"github.com/gavel/gavel/internal/publish/publishtest"
)

// isolateAWS points every source of credentials at the test's own file and server, and returns that server's URL.
// It has a role at /role, and refuses everything else, also as the instance's metadata service.
func isolateAWS(t *testing.T, credentialsFile string) string {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "")
		}
	}
	metadata := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/role" {
			http.Error(w, "no role", http.StatusForbidden)
			return
		}
		fmt.Fprint(w, `{"AccessKeyId": "role", "SecretAccessKey": "SECRET", "Token": "t", "Expiration": "2999-01-01T00:00:00Z"}`)
	}))
	t.Cleanup(metadata.Close)
	t.Setenv("AWS_EC2_METADATA_SERVICE_ENDPOINT", metadata.URL)
	path := filepath.Join(t.TempDir(), "credentials")
	t.Setenv("AWS_CONFIG_FILE", path+".absent")
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", path)
	if credentialsFile != "" {
		if err := os.WriteFile(path, []byte(credentialsFile), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return metadata.URL
}

func TestCredentialsThatFailAreReported(t *testing.T) {
	const keys = "aws_access_key_id = id\naws_secret_access_key = SECRET\n"
	const roleURL = "AWS_CONTAINER_CREDENTIALS_FULL_URI"
	for name, c := range map[string]struct {
		file, variable, value string
		open, unsigned        bool
		fail                  string
	}{
		"a profile":                 {file: "[default]\n" + keys},
		"a role":                    {variable: roleURL, value: "SERVER/role"},
		"a role that is refused":    {variable: roleURL, value: "SERVER/other", open: true, fail: "the role: 403"},
		"half a pair":               {variable: "AWS_SECRET_ACCESS_KEY", value: "SECRET", open: true, fail: "the environment: no complete pair"},
		"a misspelt profile":        {file: "[prod]\n" + keys, variable: "AWS_PROFILE", value: "prd", open: true, fail: `"prd" does not exist`},
		"a broken file":             {file: "[default]\nSECRET\n", open: true, fail: "cannot be read"},
		"a missing program":         {file: "[default]\ncredential_process = ./absent keys\n", open: true, fail: "absent"},
		"none, for an open store":   {open: true, unsigned: true},
		"only another profile":      {file: "[prod]\n" + keys, open: true, unsigned: true},
		"none, for a guarded store": {unsigned: true, fail: "the request was unsigned, as gavel found no credentials"},
	} {
		t.Run(name, func(t *testing.T) {
			server := isolateAWS(t, c.file)
			if c.variable != "" {
				t.Setenv(c.variable, strings.Replace(c.value, "SERVER", server, 1))
			}
			var unsigned atomic.Bool
			store := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if r.Header.Get("Authorization") != "" {
					return
				}
				unsigned.Store(true)
				if !c.open {
					w.WriteHeader(http.StatusForbidden)
				}
			}))
			defer store.Close()
			destination, err := blob.New(config.Blob{URL: "s3://bucket", Endpoint: store.URL, Region: "local"})
			if err != nil {
				t.Fatal(err)
			}
			err = destination.Deliver(t.Context(), []publish.Message{publishtest.Decision(t, "ci", "r")})
			message := fmt.Sprint(err)
			if (err == nil) != (c.fail == "") || !strings.Contains(message, c.fail) || strings.Contains(message, "SECRET") || unsigned.Load() != c.unsigned {
				t.Errorf("got %v; unsigned: %t", err, unsigned.Load())
			}
		})
	}
}
