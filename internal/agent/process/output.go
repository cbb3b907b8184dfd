package process

import "strings"

// kept is how many bytes from the end of a command's output are kept. quoted is how many of them an error quotes.
const (
	kept   = 8 << 10
	quoted = 300
)

// capped keeps what is written, up to a limit. It calls full if more is written.
type capped struct {
	data  []byte
	limit int
	full  func()
}

func (c *capped) Write(p []byte) (int, error) {
	if len(c.data)+len(p) > c.limit {
		c.full()
	} else {
		c.data = append(c.data, p...)
	}
	return len(p), nil
}

// tail keeps the end of what is written.
type tail struct{ data []byte }

func (t *tail) Write(p []byte) (int, error) {
	t.data = append(t.data, p...)
	if len(t.data) > 2*kept {
		t.data = append(t.data[:0], t.data[len(t.data)-kept-1:]...)
	}
	return len(p), nil
}

func (t *tail) String() string { return t.last(kept) }

func (t *tail) last(size int) string {
	text := strings.TrimSpace(string(t.data))
	if len(text) > size {
		text = "…" + text[len(text)-size:]
	}
	return strings.ToValidUTF8(text, "")
}
