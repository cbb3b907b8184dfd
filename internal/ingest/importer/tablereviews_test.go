package importer_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/gavel/gavel/internal/ingest/importer"
)

const votesHeader = "item,judge,vote\n"

func voteRows(count int, row func(i int) string) string {
	var text strings.Builder
	for i := range count {
		text.WriteString(row(i))
	}
	return text.String()
}

func TestAnItemGathersItsRowsFromEveryFileInOrder(t *testing.T) {
	got := files{
		"a": `{"item": "early", "judge": "ana", "vote": "pass"}`,
		"b": votesHeader + "q,ana,pass\nearly,ben,fail\nq,ben,pass\n\nr,ana,fail\n---\nr,ben,\"a\nb\"\nq,cy,fail\n",
		"c": `{"item": "r", "judge": "cy", "vote": "pass"}` + "\n" + `{"item": "late", "judge": "cy", "vote": "pass"}`,
		"d": "vote;judge;item\npass;di;s\nfail;di;r\npass;di;q\n",
	}.read()
	var places []string
	for _, review := range got.reviews {
		places = append(places, review.ID+" at")
		for _, m := range review.Messages {
			places = append(places, m.Place.String())
		}
	}
	const want = "early at a:1 b:3 q at b:2 b:4 b:10 d:4 r at b:6 b:8 c:1 d:3 late at c:2 s at d:2"
	if strings.Join(places, " ") != want || len(got.errors) > 0 {
		t.Errorf("got %q and the errors %q, want %q", places, got.errors, want)
	}
}

func TestAFaultyTableWithholdsItsItemsInOtherTablesToo(t *testing.T) {
	got := files{
		"a": votesHeader + "q,ana,pass\nr,ana,pass\ns,ana,pass\n",
		"b": votesHeader + "q,ben,fail\nt,ben,fail\nt,,fail\n",
		"c": votesHeader + "t,cy,pass\nq,cy,pass\n",
	}.read()
	if len(got.reviews) != 2 || got.reviews[0].ID != "r" || got.reviews[1].ID != "s" || len(got.errors) != 1 {
		t.Errorf("got %q and the errors %q", got.outline(), got.errors)
	}
}

func TestAnItemWithVeryManyRows(t *testing.T) {
	repeats := voteRows(12_000, func(i int) string { return fmt.Sprintf("q,j%d,v%d\n", i%2, i) })
	if got := (files{"in": votesHeader + repeats}).read(); got.outline() != "q vote: j0=v11998 j1=v11999" || len(got.warnings) != 1 {
		t.Errorf("repeats: got %.200q and the warnings %q", got.outline(), got.warnings)
	}
	judges := voteRows(12_000, func(i int) string { return fmt.Sprintf("q,j%d,pass\n", i) })
	got := files{"in": votesHeader + judges + "r,ana,pass\nq,ana,pass\n"}.read()
	if got.outline() != "r vote: ana=pass" || len(got.errors) != 1 || !strings.Contains(got.errors[0], "swapped") {
		t.Errorf("judges: got %.200q and the errors %q", got.outline(), got.errors)
	}
}

func liveHeap() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func TestATableTakesLittleMoreMemoryThanItsText(t *testing.T) {
	const items = 40_000
	text := votesHeader + voteRows(3*items, func(i int) string { return fmt.Sprintf("q-%08d,judge-%d,pass\n", i%items, i/items) })
	before := liveHeap()
	for review, err := range (importer.Options{Stdin: strings.NewReader(text)}).Reviews(importer.Stdin) {
		if err != nil {
			t.Fatal(err)
		}
		if last := review.Messages[len(review.Messages)-1]; len(review.Messages) != 3 || last.Place.Line != 2*items+2 {
			t.Errorf("the first review has %+v", review.Messages)
		}
		if held := liveHeap() - before; held > 2*len(text) {
			t.Errorf("a table of %d bytes holds %d", len(text), held)
		}
		break
	}
	runtime.KeepAlive(text)
}

// A large file is cleaned in chunks of 1 MiB.
func TestALineEndMayCrossAChunk(t *testing.T) {
	for _, end := range []string{"\r\r\n", "\r\n", "\r", "\x1b[0m\n"} {
		for short := range len(end) + 1 {
			long := strings.Repeat("x", 1<<20-2-short)
			got, err := importer.Options{Stdin: strings.NewReader("a\n" + long + end + "b")}.Text(importer.Stdin)
			if err != nil || got != "a\n"+long+"\nb" {
				t.Errorf("%q, %d bytes before the chunk ends: got %q and %v", end, short, strings.ReplaceAll(got, "x", ""), err)
			}
		}
	}
}
