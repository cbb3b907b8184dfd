package jsondoc_test

import (
	"strings"
	"testing"

	"github.com/gavel/gavel/internal/lib/jsondoc"
)

var edits = map[string]struct{ before, after string }{
	"one line":    {`{"z":1.50,"a":[1, 2]}`, `{"z":1.50,"a":[1, 2],"k":"v"}`},
	"in place":    {"{\n  \"K\": null,\n  \"a\": {\"b\":  \"\\u00e9\"}\n}\n", "{\n  \"K\": \"v\",\n  \"a\": {\"b\":  \"\\u00e9\"}\n}\n"},
	"Windows":     {"\ufeff{\r\n\t\"a\": 1\r\n}\r\n", "\ufeff{\r\n\t\"a\": 1,\r\n\t\"k\": \"v\"\r\n}\r\n"},
	"in a fence":  {"Here:\n```json\n{}\n```\n", "Here:\n```json\n{\"k\":\"v\"}\n```\n"},
	"UTF-16":      {"\xff\xfe{\x00}\x00", "\xff\xfe{\x00\"\x00k\x00\"\x00:\x00\"\x00v\x00\"\x00}\x00"},
	"not JSON":    {"\n{\n\"a\": ,\n}", "line 3: not valid JSON"},
	"a key twice": {`{"a": 1, "a": 2}`, `line 1: "a" is given twice`},
	"no object":   {`[]`, "it holds no JSON object"},
}

func TestAnEditKeepsTheRest(t *testing.T) {
	for name, c := range edits {
		document, err := jsondoc.Load([]byte(c.before))
		if err != nil {
			if !strings.HasPrefix(err.Error(), c.after) {
				t.Errorf("%s: got %v, want %q", name, err, c.after)
			}
			continue
		}
		document.Root.SetText("k", "v")
		if got, err := document.Bytes(); string(got) != c.after || err != nil {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, c.after)
		}
	}
}

func TestReadingIsTolerant(t *testing.T) {
	n, err := jsondoc.Parse([]byte(`{"ID": "x", "id": 7, "In": {"n": " 2.5"}, "list": [null, "a"], "none": null, "inf": "Inf"}`))
	if err != nil {
		t.Fatal(err)
	}
	if number, ok := n.Get("in", "N").Number(); number != 2.5 || !ok {
		t.Errorf("a quoted number is %v, %v", number, ok)
	}
	if _, ok := n.Get("inf").Number(); ok {
		t.Error("infinity is a number")
	}
	if n.Get("id").Text() != "7" || len(n.Get("list").Elements()) != 1 || n.Get("none", "deeper") != nil || !n.Has("none") {
		t.Errorf("misread %s", n.JSON())
	}
}

func FuzzEdit(f *testing.F) {
	for _, c := range edits {
		f.Add([]byte(c.before), "a", "text")
	}
	f.Fuzz(func(t *testing.T, data []byte, name, text string) {
		document, err := jsondoc.Load(data)
		if err != nil || strings.ToValidUTF8(name+" "+text, "") != name+" "+text {
			return
		}
		document.Root.SetText(name, text)
		written, err := document.Bytes()
		if err == nil {
			document, err = jsondoc.Load(written)
		}
		if err != nil || document.Root.Get(name).Text() != text {
			t.Errorf("wrote %q: %v", written, err)
		}
	})
}
