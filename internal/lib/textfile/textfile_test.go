package textfile

import (
	"strings"
	"testing"
)

func TestFilesAreReadAsUTF8AndWrittenBackAsTheyWere(t *testing.T) {
	for _, saved := range []string{"é\n", "\ufeffé\n", "\xff\xfe\xe9\x00\n\x00", "\xfe\xff\x00\xe9\x00\n"} {
		if text, err := Read(strings.NewReader(saved)); string(text) != "é\n" || err != nil {
			t.Errorf("%q is read as %q, %v", saved, text, err)
		}
		encoding := EncodingOf([]byte(saved))
		text, _ := encoding.NewDecoder().String(saved)
		if again, err := encoding.NewEncoder().String(text); again != saved || !strings.HasSuffix(text, "é\n") {
			t.Errorf("%q is edited as %q and written as %q, %v", saved, text, again, err)
		}
	}
}

func TestATextIsWholeOrRefused(t *testing.T) {
	for mark, letter := range map[string]string{"": "a", "\ufeff": "a", "\xff\xfe": "a\x00"} {
		if text, err := ReadAtMost(strings.NewReader(mark+strings.Repeat(letter, 1024)), 1024); len(text) != 1024 || err != nil {
			t.Errorf("with the mark %q, a text at the limit gives %d bytes and %v", mark, len(text), err)
		}
		if text, err := ReadAtMost(strings.NewReader(mark+strings.Repeat(letter, 1025)), 1024); err == nil {
			t.Errorf("with the mark %q, a text over the limit is cut to %d bytes", mark, len(text))
		}
	}
}
