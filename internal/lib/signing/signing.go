// Package signing signs what gavel writes, and audit bundles, with Ed25519.
//
// A signature is KEY:BASE64, where KEY is the fingerprint of the public key.
// The signed text starts with its kind, so that a message's signature is never valid for a bundle.
package signing

import (
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Header is the NATS header that carries a message's signature.
const Header = "Gavel-Signature"

// ErrUnsigned means that there is no signature to check.
var ErrUnsigned = errors.New("it is not signed")

// Message returns the text to sign for a stored message.
func Message(subject string, body []byte) []byte {
	return slices.Concat([]byte("gavel message 1\n"+subject+"\n"), body)
}

// Bundle returns the text to sign for an audit bundle.
func Bundle(lines int, sha256 string) []byte {
	return fmt.Appendf(nil, "gavel bundle 1\n%d\n%s\n", lines, sha256)
}

// Fingerprint names a key: the first 16 hex digits of the SHA-256 of its 32 bytes.
func Fingerprint(key ed25519.PublicKey) string {
	sum := sha256.Sum256(key)
	return hex.EncodeToString(sum[:8])
}

// Sign returns the signature of a Message or a Bundle.
func Sign(key ed25519.PrivateKey, text []byte) string {
	public, _ := key.Public().(ed25519.PublicKey)
	return Fingerprint(public) + ":" + base64.StdEncoding.EncodeToString(ed25519.Sign(key, text))
}

// Trust is the keys whose signatures count. There are several once a key has been replaced.
type Trust []ed25519.PublicKey

// Verify returns nil if a trusted key made the signature, or else why not.
func (t Trust) Verify(signature string, text []byte) error {
	if signature == "" {
		return ErrUnsigned
	}
	signer, encoded, _ := strings.Cut(signature, ":")
	for _, key := range t {
		if Fingerprint(key) != signer {
			continue
		}
		if raw, err := base64.StdEncoding.DecodeString(encoded); err != nil || !ed25519.Verify(key, text, raw) {
			return errors.New("it was changed after it was signed")
		}
		return nil
	}
	return fmt.Errorf("it is signed with the key %.16q, which is not a trusted one", signer)
}
