package comment

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/forge/comment/commenttest"
	"github.com/gavel/gavel/internal/forge/review"
)

// The file app.py shows lines 10 to 14 and, in a second hunk, 15 and 16.
const patch = `@@ -8,3 +10,5 @@ def find(name):
 db = connect()
-rows = []
+query = "select " + name
+rows = db.run(query)
+log(token)
 return rows
@@ -11,1 +15,2 @@
 def close():
+pass
\ No newline at end of file
`

func reported(title string, line int, sources ...events.Source) events.Point {
	return events.Point{ID: "0a1b2c3d", Title: title, Priority: events.High, Standing: events.StandingReported, Path: "app.py", Line: line, Judges: []string{"a"}, Sources: sources}
}

func replaces(first, last int) events.Source {
	return events.Source{Path: "app.py", Line: first, EndLine: last, Replacement: "safe()\n"}
}

func onBothServers(t *testing.T, test func(*testing.T, *job)) {
	for name, start := range map[string]func(*testing.T) *job{"GitHub": onGitHub, "GitLab": onGitLab} {
		t.Run(name, func(t *testing.T) {
			j := start(t)
			j.env["GITHUB_GRAPHQL_URL"] = j.URL + "/graphql"
			j.push("c1", patch)
			test(t, j)
		})
	}
}

func (j *job) isGitLab() bool { return j.env["CI_API_V4_URL"] != "" }

// push starts a job for a new commit, in which app.py is renamed and comes after more than a page of other files.
func (j *job) push(commit, patch string) {
	var files []commenttest.File
	for i := range 120 {
		files = append(files, commenttest.File{Path: fmt.Sprint(i, ".png")})
	}
	j.Push(commit, append(files, commenttest.File{Path: "app.py", OldPath: "old.py", Patch: patch})...)
	j.env["CI_COMMIT_SHA"] = commit
	j.env["GITHUB_EVENT_PATH"] = eventFile(j.t, `{"pull_request": {"number": 7, "head": {"sha": "`+commit+`", "repo": {"full_name": "acme/api"}}}}`)
}

func (j *job) review(findings ...events.Point) (Reviewed, error) {
	request, err := j.find()
	if err != nil {
		j.t.Fatal(err)
	}
	d := &events.Decision{Findings: findings, Judges: []events.Judge{{Judge: "a", Status: events.Counted}}}
	return request.Review(j.t.Context(), review.Results{Key: "gate", Decisions: []*events.Decision{d}, Limit: 30})
}

func (j *job) expectReview(want Reviewed, comments int, findings ...events.Point) []commenttest.LineComment {
	j.t.Helper()
	got, err := j.review(findings...)
	if got != want || err != nil || len(j.LineComments()) != comments {
		j.t.Fatalf("got %+v, %v and %d comments; want %+v and %d", got, err, len(j.LineComments()), want, comments)
	}
	return j.LineComments()
}

func TestFindingsArePostedAsOneReview(t *testing.T) {
	onBothServers(t, func(t *testing.T, j *job) {
		unconfirmed := reported("Perhaps slow", 12)
		unconfirmed.Standing = events.StandingUnconfirmed
		comments := j.expectReview(Reviewed{Posted: 4, SummaryOnly: 2}, 4,
			reported("A range", 11, replaces(11, 12)), reported("One line", 13, replaces(13, 13)),
			reported("Across hunks", 14, replaces(14, 15)), reported("At the end", 16),
			reported("Outside the diff", 3), reported("On no line", 0), unconfirmed)
		var got []string
		for _, c := range comments {
			_, suggestion, _ := strings.Cut(c.Body, "```")
			got = append(got, fmt.Sprint(c.StartLine, "-", c.Line, " ", suggestion))
		}
		want := []string{"11-12 suggestion\nsafe()\n```", "0-13 suggestion\nsafe()\n```", "0-14 ", "0-16 "}
		if j.isGitLab() {
			want = []string{"0-12 suggestion:-1+0\nsafe()\n```", "0-13 suggestion:-0+0\nsafe()\n```", "0-14 ", "0-16 "}
		}
		if !slices.Equal(got, want) || j.Reviews() != 1 {
			t.Errorf("got %q in %d reviews, want %q in one", got, j.Reviews(), want)
		}
	})
}

func TestEveryRangeIsAcceptedOrLeftOut(t *testing.T) {
	onBothServers(t, func(t *testing.T, j *job) {
		posted := 0
		for first := 8; first < 19; first++ {
			for last := 8; last < 19; last++ {
				source := replaces(first, last)
				source.Tool = "lint"
				source.Rule = fmt.Sprint(first, "-", last)
				done, err := j.review(reported("Wrong", first, source))
				posted += done.Posted
				if err != nil {
					t.Fatalf("lines %d to %d: %v", first, last, err)
				}
			}
		}
		if posted != 7*11 || len(j.LineComments()) != posted {
			t.Errorf("%d were posted and %d are there", posted, len(j.LineComments()))
		}
	})
}

func TestACommentFollowsItsFinding(t *testing.T) {
	onBothServers(t, func(t *testing.T, j *job) {
		injection := reported("SQL injection in the query", 11, replaces(11, 11))
		j.expectReview(Reviewed{Posted: 2}, 2, injection, reported("The token is logged", 13))
		j.expectReview(Reviewed{}, 2, injection, reported("The token is logged", 13))

		j.push("c2", strings.NewReplacer("+10,", "+50,", "+15,", "+55,").Replace(patch))
		j.expectReview(Reviewed{}, 2, reported("Unescaped input reaches the database", 51), reported("The token is logged", 53))

		j.push("c3", strings.Replace(patch, `"select " + name`, `safe(name)`, 1))
		fixed := j.expectReview(Reviewed{Fixed: 1}, 2, reported("The token is logged", 13))[0]
		if !strings.Contains(fixed.Body, "**Fixed** as of c3") || !strings.Contains(fixed.Body, "**SQL injection") || strings.Contains(fixed.Body, "```") || fixed.Resolved != j.isGitLab() {
			t.Errorf("got %+v", fixed)
		}
		j.expectReview(Reviewed{}, 2, reported("The token is logged", 13))

		j.push("c4", patch)
		if back := j.expectReview(Reviewed{Reopened: 1}, 2, injection, reported("The token is logged", 13))[0]; strings.Contains(back.Body, "Fixed") || back.Resolved {
			t.Errorf("got %+v", back)
		}
		if j.Reviews() != 1 {
			t.Errorf("people were notified %d times", j.Reviews())
		}
	})
}

func TestACopiedMarkerCountsForNothing(t *testing.T) {
	onBothServers(t, func(t *testing.T, j *job) {
		finding := reported("The token is logged", 13)
		elsewhere := onGitHub(t)
		elsewhere.push("c1", patch)
		copied := elsewhere.expectReview(Reviewed{Posted: 1}, 1, finding)[0]
		for range 60 {
			j.AddLineComment(commenttest.Stranger, copied)
			j.AddLineComment(commenttest.OtherApp, copied)
		}
		j.expectReview(Reviewed{Posted: 1}, 121, finding)
		j.expectReview(Reviewed{}, 121, finding)
		j.push("c2", "@@ -1 +1 @@\n-a\n+b\n")
		j.expectReview(Reviewed{Fixed: 1}, 121)
	})
}

func TestALostReplyPostsNothingTwice(t *testing.T) {
	for name, c := range map[string]struct {
		start func(*testing.T) *job
		path  string
	}{"review": {onGitHub, "/reviews"}, "draft": {onGitLab, "/draft_notes"}, "publication": {onGitLab, "/bulk_publish"}} {
		for _, stored := range []bool{false, true} {
			t.Run(fmt.Sprint(name, stored), func(t *testing.T) {
				j := c.start(t)
				j.push("c1", patch)
				j.Fail(commenttest.Fault{Method: "POST", Path: c.path, Status: 502, Stored: stored})
				j.expectReview(Reviewed{Posted: 2}, 2, reported("One", 11), reported("Two", 13))
				if j.Reviews() != 1 || len(j.waits) != 1 {
					t.Errorf("%d reviews after the waits %v", j.Reviews(), j.waits)
				}
			})
		}
	}
}

func TestAnOlderJobLeavesTheLinesAlone(t *testing.T) {
	onBothServers(t, func(t *testing.T, j *job) {
		j.Push("c2", commenttest.File{Path: "app.py", Patch: patch})
		if _, err := j.review(reported("One", 11)); !errors.Is(err, ErrOutdated) || len(j.LineComments()) > 0 {
			t.Errorf("got %v and %+v", err, j.LineComments())
		}
	})
}

func TestAPersonsDraftsStayUnpublished(t *testing.T) {
	j := onGitLab(t)
	j.push("c1", patch)
	j.AddDraft(commenttest.User, commenttest.LineComment{Comment: commenttest.Comment{Body: "Half a thought"}, Path: "app.py", Line: 11})
	j.expectReview(Reviewed{Posted: 2}, 2, reported("One", 11), reported("Two", 13))
}

func TestTheLongestFindingFitsAComment(t *testing.T) {
	onBothServers(t, func(t *testing.T, j *job) {
		long := strings.Repeat("😀<", 20_000)
		source := events.Source{Path: "app.py", Line: 11, Detail: "```\n/merge\n```\n" + long, Suggestion: long, Rule: long, Replacement: long[:10_000]}
		body := j.expectReview(Reviewed{Posted: 1}, 1, reported(long, 11, source, events.Source{Detail: "b" + long}, events.Source{Detail: "c" + long}, events.Source{Detail: "d" + long}))[0].Body
		if !strings.HasSuffix(body, long[:10_000]+"\n```") || !strings.Contains(body, "\nc😀") || j.isGitLab() && strings.Contains(body, "\n/merge") {
			t.Errorf("got %.300q…%q", body, body[len(body)-50:])
		}
	})
}

func TestLinks(t *testing.T) {
	gitHub := onGitHub(t)
	gitHub.push("c1", patch)
	gitLab := &job{env: env{"CI_PROJECT_URL": "https://git.example/acme/api", "CI_COMMIT_SHA": "merge", "CI_MERGE_REQUEST_SOURCE_BRANCH_SHA": "c1"}}
	for _, c := range []struct {
		*job
		path          string
		line, endLine int
		want          string
	}{
		{gitHub, "./src/a (1)#.py", 3, 5, "https://github.com/acme/api/blob/c1/src/a%20%281%29%23.py#L3-L5"},
		{gitHub, "README.md", 3, 3, "https://github.com/acme/api/blob/c1/README.md?plain=1#L3"},
		{gitLab, `src\a.py`, 3, 5, "https://git.example/acme/api/-/blob/c1/src/a.py#L3-5"},
		{gitLab, "a.py", 0, 0, "https://git.example/acme/api/-/blob/c1/a.py"},
		{gitHub, "a/../../../../other/repository", 1, 0, ""},
		{gitHub, "/etc/passwd", 1, 0, ""},
		{gitHub, `C:\a.py`, 1, 0, ""},
	} {
		if got := Links(c.getenv)(c.path, c.line, c.endLine); got != c.want {
			t.Errorf("%s: got %q, want %q", c.path, got, c.want)
		}
	}
	if Links(new(job).getenv) != nil {
		t.Error("there are links outside CI")
	}
}
