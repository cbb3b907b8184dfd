package signing

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAKeySignsOnlyWhatItWasGiven(t *testing.T) {
	path := filepath.Join(t.TempDir(), "key")
	if _, err := Generate(path); err != nil {
		t.Fatal(err)
	}
	public, _ := os.ReadFile(path + ".pub")
	pasted := "\ufeffHere is the key:\r\n  " + strings.ReplaceAll(string(public), "\n", "\r\n  ")
	if err := os.WriteFile(path+".txt", []byte(pasted), 0o600); err != nil {
		t.Fatal(err)
	}
	key, err := LoadKey(path)
	trust, other := LoadTrust(path + ".txt")
	if err != nil || other != nil {
		t.Fatal(err, other)
	}
	signature := Sign(key, Message("a", []byte("body")))
	if err := trust.Verify(signature, Message("a", []byte("body"))); err != nil {
		t.Error(err)
	}
	_, overwritten := Generate(path)
	_, notPrivate := LoadKey(path + ".pub")
	_, notPublic := LoadTrust(path)
	if err := os.WriteFile(path+".long", append(public, make([]byte, 1<<20)...), 0o600); err != nil {
		t.Fatal(err)
	}
	_, tooLong := LoadTrust(path + ".long")
	for want, err := range map[string]error{
		"is the limit":      tooLong,
		"changed after":     trust.Verify(signature, Message("b", []byte("body"))),
		"not a trusted one": Trust{}.Verify(signature, Message("a", []byte("body"))),
		"not signed":        trust.Verify("", nil),
		"never overwritten": overwritten,
		"is a public key":   notPrivate,
		"is a private key":  notPublic,
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
