package importer_test

import (
	"archive/zip"
	"fmt"
	"strings"
	"testing"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/ingest/importer"
)

const inspectHeader = `"status": "success", "eval": {"task": "quiz", "model": "m"}`

func fromText(text string) importer.Options { return importer.Options{Stdin: strings.NewReader(text)} }

func brief(item string, v *events.Verdict) string {
	return fmt.Sprintf("%s/%s=%s%s ", item, v.Judge, v.Verdict, map[bool]string{true: "*"}[v.BothOrders])
}

// readEachWay gives the votes as decide, a batch and the scorecard read them. A star marks a vote in both orders.
func readEachWay(t *testing.T, text string, columns ...string) (reviews, rows, votes string) {
	t.Helper()
	options := func() importer.Options {
		o := fromText(text)
		o.JudgeColumns = columns
		return o
	}
	for review, err := range options().Reviews(importer.Stdin) {
		if err != nil {
			t.Fatal(err)
		}
		for _, m := range review.Messages {
			reviews += brief(review.ID, m.Data.(*events.Verdict))
		}
	}
	for row, err := range options().Rows(importer.Stdin) {
		if err != nil {
			t.Fatal(err)
		}
		rows += brief(row.Item, &row.Verdict)
	}
	all, err := options().Votes(importer.Stdin)
	if err != nil {
		t.Fatal(err)
	}
	for _, v := range all {
		votes += brief(v.Item, &events.Verdict{Judge: v.Judge, Verdict: v.Vote, BothOrders: v.BothOrders})
	}
	return reviews, rows, votes
}

func TestEveryCommandReadsTheSameVotes(t *testing.T) {
	const sample = `{"id": 1, "scores": {"x": {"value": "C"}, "y": {"value": NaN}}}`
	var zipped strings.Builder
	w := zip.NewWriter(&zipped)
	for name, text := range map[string]string{"header.json": "{" + inspectHeader + "}", "samples/1_epoch_1.json": sample} {
		entry, _ := w.Create(name)
		_, _ = entry.Write([]byte(text))
	}
	_ = w.Close()
	for _, c := range []struct {
		text, want string
		columns    []string
	}{
		{text: "\ufeff{\r\n" + inspectHeader + `, "samples": [` + sample + "]}\r\n", want: "1/x=pass 1/y=failed "},
		{text: zipped.String(), want: "1/x=pass 1/y=failed "},
		{text: "item;topic;X;y\n1;tax;Pass;#N/A\n2;law;;fail\n", columns: []string{"x", "y"}, want: "1/x=pass 1/y=failed 2/y=fail "},
		{text: "item,order,x,y\n1,ab,a,a\n1,ba,a,b\n", columns: []string{"x", "y"}, want: "1/x=a* 1/y=abstain* "},
		{text: "item,judge,vote,order\n1,x,2,AB\n2,x,1,ab\n1,X,2,BA\n2,x,2,ba\n", want: "1/x=2* 2/x=abstain* "},
		{text: "item,judge,vote,order\n1,x,first,original\n1,x,second,swapped\n1,y,first,ab\n1,y,first,ba\n", want: "1/x=a* 1/y=abstain* "},
		{text: "item,judge,vote,order\n1,x,a,ab\n1,x,,ba\n1,y,a,ab\n1,y,unsure,ba\n1,z,first,ba\n", want: "1/x=failed 1/y=unsure 1/z=b "},
		{text: "item,judge,vote,order\n1,x,a,1\n1,x,b,2\n", want: "1/x=b "},
	} {
		if reviews, rows, votes := readEachWay(t, c.text, c.columns...); reviews != c.want || rows != c.want || votes != c.want {
			t.Errorf("%.80q: got\n%s\n%s\n%s", c.text, reviews, rows, votes)
		}
	}
}

func TestAnItemWithOnlyEmptyCellsIsNotLost(t *testing.T) {
	if reviews, _, votes := readEachWay(t, "item,x\n1,\n2,pass\n", "x"); reviews != "1/x=failed 2/x=pass " || votes != "2/x=pass " {
		t.Errorf("got %s and %s", reviews, votes)
	}
}

func TestAFailedCheckIsNotOutvoted(t *testing.T) {
	const results = `{"results": {"stats": {"successes": 0}, "results": [{"success": false, "gradingResult": {"componentResults": [
		{"pass": true, "assertion": {"type": "llm-rubric"}}, {"pass": false, "assertion": {"type": "is-json"}}]}}]}}`
	got := strings.ReplaceAll(fmt.Sprintln(readEachWay(t, results)), "test 1/", "")
	if want := "is-json=fail  llm-rubric=abstain is-json=fail  llm-rubric=pass is-json=fail \n"; got != want {
		t.Errorf("got %q", got)
	}
}

func TestTwoRunsNeverShareAReview(t *testing.T) {
	log := func(value string) string {
		return "{" + inspectHeader + `, "samples": [{"id": 1, "scores": {"x": {"value": "` + value + `"}}}]}`
	}
	if got := (files{"a.json": log("I"), "b.json": log("C")}).read(); len(got.reviews) != 2 || got.reviews[1].ID != "run 2/1" {
		t.Errorf("got %s", got.outline())
	}
	if got := (files{"a.json": log("C") + "\n" + log("I")}).read(); len(got.reviews) != 0 || len(got.errors) != 1 {
		t.Errorf("two runs in one file gave %s", got.outline())
	}
}

func TestLabelRowsReadBackWhatWasSuggested(t *testing.T) {
	text := "item,gold,picked\n" + importer.LabelCell("=1+1") + ",A,disputed\nq,b,disputed\nq,b,random\nr,,random\n"
	got, err := fromText(text).LabelRows(importer.Stdin)
	if want := "[{standard input:2 =1+1 a true} {standard input:4 q b false}]"; err != nil || fmt.Sprint(got) != want {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestABatchCountsNoPassFromAJudgeThatFailed(t *testing.T) {
	const lines = `{"item": "q1", "judge": "a", "verdict": "pass", "error": "timeout"}
{"item": "q2", "judge": "a", "vote": "pass", "error": null, "status": "completed"}
{"item": "q3", "judge": "a", "verdict": "fail", "error": "timeout"}
{"item": "q4", "judge": "a", "verdict": "pass", "approved": false}
`
	var got string
	for row, err := range fromText(lines).Rows(importer.Stdin) {
		if err != nil {
			got += err.Error()
		} else {
			got += brief(row.Item, &row.Verdict)
		}
	}
	if want := `q1/a=failed q2/a=pass q3/a=fail standard input:4: "approved" rejects`; !strings.HasPrefix(got, want) {
		t.Errorf("got %s\nwant %s", got, want)
	}
}
