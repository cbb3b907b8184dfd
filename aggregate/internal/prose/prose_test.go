package prose

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestWording(t *testing.T) {
	for _, c := range [][2]string{
		{List(nil), ""},
		{List([]string{"a"}), "a"},
		{Choices([]string{"a", "b", "c"}), "a, b or c"},
		{List(strings.Split("abcdefghijkl", "")), "a, b, c, d, e, f, g, h, i and 3 more"},
		{Clip(" short ", 5), "short"},
		{Clip("one two three", 10), "one two…"},
		{Clip("日本語", 4), "日…"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestFreeTakesAnyShape(t *testing.T) {
	for data, want := range map[string]string{`"a"`: "a", `["a",null,3]`: "a\n3", `{"a":1}`: `{"a":1}`, `null`: ""} {
		var free Free
		if err := json.Unmarshal([]byte(data), &free); err != nil || free.String() != want {
			t.Errorf("%s: got %q, %v; want %q", data, free, err, want)
		}
	}
}
