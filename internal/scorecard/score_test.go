package scorecard

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/gavel/gavel/internal/ingest/importer"
)

// grid reads a row for each judge, named a, b, c and so on, with a character for each item; "." is no seat and "!" a failure.
func grid(t *testing.T, truth string, numeric bool, rows ...string) History {
	t.Helper()
	var votes []importer.Vote
	for j, row := range rows {
		for i, c := range row {
			v := importer.Vote{Item: strconv.Itoa(i), Judge: string(rune('a' + j)), Vote: strings.ReplaceAll(string(c), "!", "failed")}
			if numeric {
				v.Vote, v.Score = "", new(float64(c-'0'))
			}
			if i < len(truth) {
				v.Gold = truth[i : i+1]
			}
			if c != '.' {
				votes = append(votes, v)
			}
		}
	}
	h, _, err := FromTable(votes, nil)
	if err != nil {
		t.Fatal(err)
	}
	return h
}

// The data and the answers are Krippendorff's worked examples, with four observers and with three.
func TestAlphaMatchesPublishedExamples(t *testing.T) {
	four := []string{"123321412...", "1233224125.3", ".3332342251.", "12332441251."}
	three := []string{".....34121133.3", "1.213343.......", "..21344.21133.4"}
	for _, c := range []struct {
		rows    []string
		numeric bool
		want    float64
	}{{four, false, 0.743}, {four, true, 0.849}, {three, false, 0.691}, {three, true, 0.811}} {
		if got := *Score(grid(t, "", c.numeric, c.rows...)).Panel.Alpha; math.Abs(got-c.want) > 0.0005 {
			t.Errorf("%+v: got %v", c, got)
		}
	}
	for _, numeric := range []bool{false, true} {
		if got := Score(grid(t, "", numeric, "111", "111")).Panel.Alpha; got != nil {
			t.Errorf("alpha is %v where no votes differ", *got)
		}
	}
}

func TestWilsonInterval(t *testing.T) {
	for _, c := range [][4]float64{{81, 263, 0.2553, 0.3662}, {0, 20, 0, 0.1611}, {20, 20, 0.8389, 1}} {
		if r := newRate(c[0], int(c[1])); math.Abs(r.Low-c[2])+math.Abs(r.High-c[3]) > 0.0001 {
			t.Errorf("%v: got %+v", c, r)
		}
	}
}

func TestScorecardOfATable(t *testing.T) {
	card := Score(grid(t, "xxxx", false, "xxxx", "xyyy", "xy!x"))
	var got []string
	for _, j := range card.Judges {
		got = append(got, fmt.Sprintf("%s votes=%d failed=%d agrees=%.2f decisive=%d right=%d", j.Judge, j.Votes, j.Failed, *j.Agreement, j.Decisive, j.Accuracy.Count))
	}
	want := "a votes=4 failed=0 agrees=0.43 decisive=2 right=4; c votes=3 failed=1 agrees=0.67 decisive=2 right=2; b votes=4 failed=0 agrees=0.43 decisive=2 right=1"
	if strings.Join(got, "; ") != want {
		t.Errorf("got %q", got)
	}
	if p := card.Panel; p.Accuracy.Rate != 0.625 || p.Undecided != 1 || !p.Best.PanelWorse || p.Best.Clear || !strings.Contains(card.Finding(), "may be chance") {
		t.Errorf("got %+v, %+v: %s", p, p.Best, card.Finding())
	}
}

// echoes has one good judge, and three who share most of their mistakes.
func echoes(t *testing.T, n int) History {
	random, truth, rows := rand.New(rand.NewPCG(1, 1)), "", make([]string, 4)
	for range n {
		right, trap := random.IntN(2), random.Float64() < 0.55
		truth += strconv.Itoa(right)
		for j := range rows {
			if wrong := (j > 0 && trap) != (random.Float64() < 0.1); wrong {
				rows[j] += strconv.Itoa(1 - right)
			} else {
				rows[j] += strconv.Itoa(right)
			}
		}
	}
	return grid(t, truth, false, rows...)
}

func TestJudgesWhoErrTogetherAreFound(t *testing.T) {
	p := Score(echoes(t, 400)).Panel
	if len(p.ErrTogether) != 3 || p.Best.Judge != "a" || !p.Best.PanelWorse || !p.Best.Clear {
		t.Fatalf("got %+v, %+v", p, p.Best)
	}
	for _, pair := range p.ErrTogether {
		if pair.Judges[0] == "a" || pair.Judges[1] == "a" {
			t.Errorf("the independent judge is in %+v", pair)
		}
	}
}

func TestLabelsOvercomeSharedMistakes(t *testing.T) {
	h := echoes(t, 400)
	with, err := Calibrate(t.Context(), h, Goals{})
	if err != nil || with.Learned.Rate < 0.87 || with.Majority.Rate > 0.55 || len(with.Warnings()) > 0 {
		t.Errorf("got %s %q, %v", with.Summary(), with.Warnings(), err)
	}
	blind, err := Calibrate(t.Context(), h, Goals{Blind: true})
	if err != nil || blind.Learned.Rate > 0.6 || !strings.Contains(blind.Warnings()[0], "share their mistakes") {
		t.Errorf("got %s %q, %v", blind.Summary(), blind.Warnings(), err)
	}
}

func TestTinyTablesCalibrate(t *testing.T) {
	for _, c := range [][]string{{"", "x"}, {"x", "x", "y"}, {"xxxxx", "xxxxx"}, {"xxxxx", "yyyyy"}, {"xyxyx", "x!!!!"}, {"xyzxy", "xyxyx", "yxyxy"}} {
		got, err := Calibrate(t.Context(), grid(t, c[0], false, c[1:]...), Goals{})
		if err != nil || !strings.Contains(got.Document().Terminal(80, false), `"method"`) {
			t.Errorf("%q: %v", c, err)
		}
	}
}

func TestALabelTakesTheVotesSpellingOfItsNumber(t *testing.T) {
	votes := []importer.Vote{{Item: "p", Judge: "a", Vote: "1"}, {Item: "q", Judge: "a", Vote: "2"}}
	h, _, err := FromTable(votes, map[string]string{"p": "1.0", "q": "nan"})
	if label, items := h.unvotedLabel(h.words()); err != nil || h.Reviews[0].Truth != "1" || label != "nan" || items != 1 {
		t.Errorf("got %+v, %q on %d, %v", h, label, items, err)
	}
}

func TestATieCountsAsItsChance(t *testing.T) {
	// The items are a win, a loss, ties of two and of four, a tie between wrong answers, and too few votes.
	h := grid(t, "xxxxxx", false, "xyxxyx", "xyxyyy", "xyyzz!", "yxywz!")
	const want = (1 + 0 + 0.5 + 0.25 + 0 + 0) / 6
	card := Score(h)
	learned, err := Calibrate(t.Context(), h, Goals{})
	if err != nil {
		t.Fatal(err)
	}
	for name, rate := range map[string]Rate{"the scorecard": *card.Panel.Accuracy, "the best judge": card.Panel.Best.Panel, "calibration": *learned.Majority} {
		if math.Abs(rate.Rate-want) > 1e-9 {
			t.Errorf("the majority beside %s is %+v", name, rate)
		}
	}
}
