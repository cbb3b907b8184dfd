package merge

import "testing"

const fixtureKey = "Hard-coded API key in the test fixture"

func TestCoversWordings(t *testing.T) {
	tests := []struct {
		dismissed, later string
		want             bool
	}{
		{fixtureKey, "hard-coded api key in the test fixture.", true},
		{fixtureKey, "The test fixture contains a hardcoded API key", true},
		{fixtureKey, "API keys are hard coded in a test fixture file", true},
		{fixtureKey, "Hard-coded key in the test fixture", true},
		{"An API key is hard-coded in the fixture", fixtureKey, true},
		{"Unclosed file at line 40", "Unclosed file at line 57", true},
		{"store.go:40: rows are never closed", "store.go:57: rows are never closed", true},
		{"parseHeader panics on a nil request", "Null request crashes parse_header", true},
		{"登录接口缺少速率限制", "登录接口缺少速率限制。", true},

		{fixtureKey, "Hard-coded API key in the production config", false},
		{fixtureKey, "The billing client has a hard-coded API key", false},
		{fixtureKey, "Hard-coded API key in the test fixture and the installer", false},
		{fixtureKey, "Hard-coded live API key in the test fixture", false},
		{fixtureKey, "Hard-coded API key in the test fixture is sent to the analytics vendor", false},
		{fixtureKey, "Hard-coded database password in the test fixture", false},
		{fixtureKey, "Hard-coded API key", false},
		{"Key in the test fixture", "Key in the production config", false},
		{"Missing null check on the upload name", "Missing length check on the upload name", false},
		{"Operator data is written to the log", "User data is written to the log", false},
		{"The token is not logged", "The token is logged", false},
		{"Port 22 is open to the world", "Port 3389 is open to the world", false},
		{"Variable a is never closed", "Variable b is never closed", false},
		{"The token is logged", "The token and password are logged", false},
		{"libfoo is vulnerable to CVE-2031-1001", "libfoo is vulnerable to CVE-2031-2417", false},
		{"libfoo is vulnerable", "libfoo is vulnerable to CVE-2031-2417", false},
		{"测试文件中有硬编码的密钥", "生产配置中有硬编码的密钥", false},
		{"Ключ записан в тестовом файле", "Ключ записан в рабочем файле", false},
	}
	for _, tt := range tests {
		if got := Covers(said(tt.dismissed), said(tt.later)); got != tt.want {
			t.Errorf("dismissing %q covers %q: %v", tt.dismissed, tt.later, got)
		}
	}
}

func TestCoversFacts(t *testing.T) {
	at := func(path string, line int) Item { return Item{Title: "Hard-coded key", Path: path, Line: line} }
	explained := func(detail string) Item { return Item{Title: "Hard-coded key", Detail: detail} }
	tests := map[string]struct {
		dismissed, later Item
		want             bool
	}{
		"moved":                  {at("conf.go", 10), at("./conf.go", 90), true},
		"an absolute path":       {at("conf.go", 10), at("/src/app/conf.go", 10), true},
		"far away":               {at("conf.go", 10), at("conf.go", 900), false},
		"another file":           {at("test/conf.go", 10), at("app/conf.go", 10), false},
		"a namesake in a folder": {at("conf.go", 10), at("deploy/conf.go", 10), false},
		"another rule":           {Item{Title: "Bad call", Rule: "a"}, Item{Title: "Bad call", Rule: "b"}, false},
		"a reworded detail":      {explained("The fixture signs its requests with it."), explained("Requests of the fixture are signed with it."), true},
		"another detail":         {explained("The fixture signs its requests with it."), explained("The mailer connects with it."), false},
	}
	for name, tt := range tests {
		if got := Covers([]Item{tt.dismissed}, []Item{tt.later}); got != tt.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestEveryWordingMustBeCovered(t *testing.T) {
	if Covers(said(fixtureKey), said(fixtureKey, "The installer ships with a hard-coded API key")) {
		t.Error("a new problem is dismissed because it was merged with a dismissed one")
	}
}
