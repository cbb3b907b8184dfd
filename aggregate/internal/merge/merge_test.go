package merge

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// said makes each title the finding of a judge of its own.
func said(titles ...string) []Item {
	items := make([]Item, len(titles))
	for i, title := range titles {
		items[i] = Item{Judge: fmt.Sprint("judge", i), Title: title}
	}
	return items
}

// partition is Group without the choice of representative.
func partition(items []Item) [][]int {
	groups := Latest.Group(items)
	for _, g := range groups {
		slices.Sort(g)
	}
	return groups
}

var samePoint = [][2]string{
	{"No rate limiting on the upload endpoint", "Uploads need a rate limit"},
	{"Add rate limiting before launch", "No rate limiting on notifications"},
	{"Expensive report queries need caching", "Report queries will be costly without a cache"},
	{"The scope is too broad", "Massively over-scoped"},
	{"Scalability", "Scalability concerns"},
	{"GDPR compliance is not addressed", "Not GDPR compliant"},
	{"Passwords are stored in plaintext", "Storing cleartext passwords"},
	{"max_retries is never read", "The maxRetries option is ignored"},
	{"parseHeader panics on a nil request", "Null request crashes parse_header"},
	{"No rollback plan", "Rollback strategy is missing"},
	{"Add caching", "Needs a caching strategy"},
	{"HIPAA compliance is not addressed", "HIPAA requirements not addressed"},
	{"Tokens never expire", "Session tokens have no expiration"},
	{"Unclosed file at line 40", "Unclosed file at line 42"},
	{"Needs a proper interface for delivery channels", "No interface abstraction over the delivery channels"},
	{"Add an index on orders.customer_id", "orders.customer_id is not indexed, so lookups scan the table"},
	{"登录接口缺少速率限制", "登录接口缺少速率限制。"},
	{"登录接口缺少速率限制", "登录接口没有速率限制"},
	{"パスワードが平文で保存されています", "パスワードが平文で保存されている"},
	{"비밀번호가 평문으로 저장됩니다", "비밀번호가 평문으로 저장됨"},
	{"Пароли хранятся в открытом виде", "пароли хранятся в открытом виде в базе"},
	{"كلمات المرور مخزنة كنص عادي", "كلمات المرور مخزنة كنص عادي هنا"},
	{"La requête n'est pas validée", "La reque\u0302te n'est pas valide\u0301e"},
	{"🔥🔥", "🔥🔥"},
}

var differentPoints = [][2]string{
	{"No data model", "No data retention policy"},
	{"Missing tests", "Missing documentation"},
	{"Missing tests for checkout", "Missing tests for the importer"},
	{"Cache invalidation is undefined", "Cache size is unbounded"},
	{"Security", "Security headers are missing from the proxy"},
	{"No file validation", "User validation is missing"},
	{"Add logging", "Remove logging"},
	{"Network latency", "Network failures"},
	{"Microservices add latency from network calls", "Microservices bring network failures and distributed transactions"},
	{"SQL injection in the login handler", "SQL injection in the search handler"},
	{"Unused variable retryCount", "Unused variable retryDelay"},
	{"Port 22 is open to the world", "Port 3389 is open to the world"},
	{"Needs a migration strategy", "Needs a caching strategy"},
	{"No rollback plan", "No test plan"},
	{"User data is not encrypted", "User data cannot be exported"},
	{"登录接口缺少速率限制", "数据库查询缺少索引"},
	{"パスワードが平文で保存されています", "ログが出力されています"},
	{"Нет тестов для модуля оплаты", "Нет документации для клиента"},
	{"🔥", "👍"},
}

func TestPairs(t *testing.T) {
	check := func(pairs [][2]string, same bool) {
		for _, p := range pairs {
			items := said(p[0], p[1])
			if got := len(Latest.Group(items)) == 1; got != same {
				t.Errorf("Group joins %q: %v", p, got)
			}
			if got := len(Loose.Group(items)) == 1; got != same {
				t.Errorf("the loose Group joins %q: %v", p, got)
			}
			if got := Latest.Match(items[:1], items[1:])[0] == 0; got != same {
				t.Errorf("Match joins %q: %v", p, got)
			}
		}
	}
	check(samePoint, true)
	check(differentPoints, false)
}

var panel = []Item{
	{Judge: "pragmatist", Title: "The scope is too large for one release, and there is no smaller first phase"},
	{Judge: "pragmatist", Title: "Nobody has said who will operate the export workers once they are running"},
	{Judge: "purist", Title: "Export formats are hard-wired into the controller and need a common interface"},
	{Judge: "purist", Title: "No schema is given for the table that tracks export jobs and their progress"},
	{Judge: "skeptic", Title: "Download links never expire, so anyone who finds one can read customer data"},
	{Judge: "skeptic", Title: "Without rate limiting, one account can start thousands of exports and starve the rest"},
	{Judge: "optimizer", Title: "Building the whole archive in memory will exhaust the heap; stream rows to storage instead"},
	{Judge: "optimizer", Title: "Exports need a rate limit per account, or a few heavy users will saturate the database"},
	{Judge: "innovator", Title: "Scope is too broad: ship a first phase with CSV only and learn from it"},
	{Judge: "innovator", Title: "Signed download links that expire after a day would protect customer data better"},
}

func TestGroup(t *testing.T) {
	const message = "Buffer is not checked for overflow"
	tests := map[string]struct {
		items []Item
		want  [][]int
	}{
		"nothing": {nil, nil},
		"a panel": {panel, [][]int{{0, 8}, {1}, {2}, {3}, {4, 9}, {5, 7}, {6}}},
		"one judge at several places": {[]Item{
			{Title: message, Path: "a.c", Line: 1}, {Title: message, Path: "a.c", Line: 2},
			{Title: message, Path: "b.c", Line: 1}, {Title: message, Path: "a.c", Line: 1},
		}, [][]int{{0, 3}, {1}, {2}}},
		"two judges pair up by place": {[]Item{
			{Judge: "a", Title: message, Path: "src/a.c", Line: 10}, {Judge: "a", Title: message, Path: "src/a.c", Line: 90},
			{Judge: "b", Title: "Unchecked buffer overflow", Path: `.\src\a.c`, Line: 91},
			{Judge: "b", Title: "Unchecked buffer overflow", Path: "/repo/src/a.c", Line: 10},
		}, [][]int{{0, 3}, {1, 2}}},
		"places in the text": {
			[]Item{{Title: "a.c:10: " + message}, {Title: "a.c:90: " + message}}, [][]int{{0}, {1}},
		},
		"two problems on one line": {[]Item{
			{Judge: "a", Title: message, Path: "a.c", Line: 1}, {Judge: "b", Title: "Misleading name", Path: "a.c", Line: 1},
		}, [][]int{{0}, {1}}},
		"a judge's own repeat": {
			[]Item{{Title: "Add rate limiting"}, {Title: "add rate limiting."}, {Title: "Add rate limiting!"}}, [][]int{{0, 1, 2}},
		},
		"a judge's similar points": {
			[]Item{{Title: "Upload size has no limit"}, {Title: "No limit on upload rate"}}, [][]int{{0}, {1}},
		},
		"details tell": {[]Item{
			{Judge: "a", Title: "Runs are not reproducible", Detail: "The shuffle draws from an unseeded random generator."},
			{Judge: "b", Title: "Random generator has no seed", Detail: "Two runs shuffle differently and cannot be reproduced."},
		}, [][]int{{0, 1}}},
	}
	for name, tt := range tests {
		if got := partition(tt.items); !reflect.DeepEqual(got, tt.want) {
			t.Errorf("%s: got %v, want %v", name, got, tt.want)
		}
	}
}

func TestTheCentralWordingLeads(t *testing.T) {
	got := Latest.Group(said(
		"Session cookies lack the Secure flag, which I noticed while reading the proxy's deployment notes",
		"Session cookies lack the Secure and HttpOnly flags",
		"HttpOnly flag missing from cookies",
	))
	if want := [][]int{{1, 0, 2}}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestMatch(t *testing.T) {
	at := func(path string, line int) Item { return Item{Title: "Error is not checked", Path: path, Line: line} }
	tests := map[string]struct {
		earlier, later []Item
		want           []int
	}{
		"nothing earlier":  {nil, panel, []int{}},
		"nothing later":    {panel[:2], nil, []int{-1, -1}},
		"reworded":         {panel[:6], panel[6:], []int{2, -1, -1, -1, 3, 1}},
		"lines moved":      {[]Item{at("a.go", 10), at("a.go", 50)}, []Item{at("a.go", 57), at("a.go", 17)}, []int{1, 0}},
		"one of two fixed": {[]Item{at("a.go", 10), at("a.go", 50)}, []Item{at("a.go", 48)}, []int{-1, 0}},
		"another file":     {[]Item{at("a.go", 10)}, []Item{at("b.go", 10)}, []int{-1}},
		"two became one":   {said("No rate limit on uploads", "Uploads are not rate limited"), said("Rate limit the uploads"), []int{0, 0}},
		"all moved far": {
			[]Item{at("a.go", 10), at("a.go", 20), at("a.go", 30)}, []Item{at("a.go", 110), at("a.go", 120), at("a.go", 130)}, []int{0, 1, 2},
		},
	}
	for name, tt := range tests {
		if got := Latest.Match(tt.earlier, tt.later); !slices.Equal(got, tt.want) {
			t.Errorf("%s: got %v, want %v", name, got, tt.want)
		}
	}
}

func TestHugeTitles(t *testing.T) {
	long := strings.Repeat("the queue grows without bound ", 17_000)
	got := partition(said(long, strings.Repeat("x", 500_000), long+"again", strings.Repeat("界", 170_000)))
	if want := [][]int{{0, 2}, {1}, {3}}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
