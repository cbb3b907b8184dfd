package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"
)

// The how-to is followed in a module of its own. Only where gavel comes from differs: this checkout.
func TestPolicyHowTo(t *testing.T) {
	blocks := regexp.MustCompile("(?s)```(?:sh|go)\n(.*?)```").FindAllStringSubmatch(readRepoFile(t, "docs/howto/policy.md", nil), -1)
	if len(blocks) != 3 {
		t.Fatalf("the how-to has %d blocks", len(blocks))
	}
	env := map[string]string{"GOPROXY": "off", "GOWORK": "off"}
	for _, name := range []string{"HOME", "GOPATH", "GOCACHE", "GOMODCACHE", "GOFLAGS", "GOTOOLCHAIN", "CGO_ENABLED", "XDG_CACHE_HOME"} {
		if value, set := os.LookupEnv(name); set {
			env[name] = value
		}
	}
	r, repo := newRunner(t, env), strconv.Quote(absolute(t, "../.."))
	r.run(blocks[0][1]+"go mod edit -replace github.com/gavel/gavel="+repo+" && cp "+repo+"/go.sum .", 0)
	r.dir = filepath.Join(r.dir, "shipit")
	if err := os.WriteFile(filepath.Join(r.dir, "main.go"), []byte(blocks[1][1]), 0o600); err != nil {
		t.Fatal(err)
	}
	r.has(r.run(blocks[2][1], 0), "Release Check: v2.1", "SHIPPED · 2 for shipping", "2 said ship and 0 said hold", "Holds: 0")
	r.has(r.run("./shipit decide --help", 0), "enough judges say ship, and none says hold")
	r.has(r.run("sed s/abstain/hold/ release.json | ./shipit decide -", 1), "HELD")
	r.has(r.run("gavel decide release.json", 2), `policy "shipit" is unknown`)
}
