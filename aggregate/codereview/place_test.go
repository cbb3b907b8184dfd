package codereview_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gavel/gavel/aggregate/codereview"
	"github.com/gavel/gavel/aggregate/internal/policytest"
)

func TestOnlyAnotherFilePutsAModelsFindingOutOfScope(t *testing.T) {
	const asWritten = "(as written)"
	opened := strings.Replace(changes, `{"files"`, `{"root":"/ci/store","files"`, 1)
	for want, paths := range map[string][]string{
		"reported shop/cart.go": {
			"shop/cart.go (Total)", "shop/cart.go::Total", "shop/cart.go (line 13)", "File: shop/cart.go", "@shop/cart.go", "shop/cart.go.",
			"[shop/cart.go](shop/cart.go)", "Total in cart.go", "~/src/shop/cart.go", "$GITHUB_WORKSPACE/shop/cart.go", `%SRCROOT%\shop\cart.go`,
			"github.com/acme/store/shop/cart.go", "store/shop/cart.go",
		},
		"reported " + asWritten: {"the checkout handler", "Total()", "yaml.load", "GET /carts", "input/output handling", "old.go vs shop/cart.go"},
		"out_of_scope " + asWritten: {
			"old.go", "shop/old.go (Total)", "vendor/shop/cart.go", "old/a file.py", "old/a.unusual", "bin/deploy", "old/", "Makefile", ".env", "~/src/old.go",
		},
	} {
		for _, path := range paths {
			verdict := says("concerns", fmt.Sprintf(`{"title":%q,"severity":"high","path":%q,"line":13}`, race, path))
			d, _ := policytest.Decide[codereview.Detail](hear(t, opened, verdict))
			if got := string(d.Findings[0].Standing) + " " + d.Findings[0].Path; got != strings.Replace(want, asWritten, path, 1) {
				t.Errorf("%q is %s", path, got)
			}
		}
	}
}

func TestAScannersPlace(t *testing.T) {
	for _, c := range []struct {
		rule, path string
		line       int
		want       string
	}{
		{"R1", "configure", 13, "approved out_of_scope/high"},
		{"R1", "old/a cart.go", 13, "approved out_of_scope/high"},
		{"R1", "shop/cart.go", 1, "approved out_of_scope/high"},
		{"CVE-2031-1001-left-pad", "shop/cart.go", 1, "changes_requested reported/high!"},
		{"CVE-2031-1001", "shop/cart.go", 80, "approved out_of_scope/high"},
		{"CVE-2031-1001", "go.sum", 1, "approved out_of_scope/high"},
	} {
		verdict := fmt.Sprintf(`{"tool":"scan","findings":[{"title":"Old library","severity":"high","rule":%q,"path":%q,"line":%d}]}`, c.rule, c.path, c.line)
		if d, _ := policytest.Decide[codereview.Detail](hear(t, changes, verdict)); gist(d) != c.want {
			t.Errorf("%+v: got %s", c, gist(d))
		}
	}
}
