package review

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/gavel/gavel/internal/ingest/diff"
)

func TestPartsFitTheLimitAndLoseNothing(t *testing.T) {
	const heading, limit = "File\n", 200
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		var listings []diff.Listing
		var want, got strings.Builder
		for range 1 + random.IntN(5) {
			l := diff.Listing{Heading: heading}
			for range random.IntN(8) {
				l.Lines = append(l.Lines, strings.Repeat("aé世", random.IntN(60))+"\n")
			}
			want.WriteString(strings.Join(l.Lines, ""))
			listings = append(listings, l)
		}
		for _, p := range split(listings, limit) {
			if text := strings.Join(p, ""); len(text) > limit || !utf8.ValidString(text) {
				t.Fatalf("a part has %d bytes: %q", len(text), text)
			}
			for _, piece := range p {
				got.WriteString(strings.TrimPrefix(piece, heading))
			}
		}
		if got.String() != want.String() {
			t.Fatalf("got %q, want %q", got.String(), want.String())
		}
	}
}

func TestEachSeatHasItsOwnOrderOfTheSameFiles(t *testing.T) {
	files := part(strings.Split("abcdefgh", ""))
	seen := map[string]bool{}
	for seat := range 5 {
		order := files.ordered(seat)
		seen[strings.Join(order, "")] = true
		if !slices.Equal(slices.Sorted(slices.Values(order)), files) {
			t.Errorf("seat %d gets %v", seat, order)
		}
	}
	if len(seen) != 5 {
		t.Errorf("the orders are %v", seen)
	}
}
