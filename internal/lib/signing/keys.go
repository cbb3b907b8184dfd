package signing

import (
	"bytes"
	"crypto/ed25519"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"os"

	"github.com/gavel/gavel/internal/lib/textfile"
)

// The files are PEM, as `openssl genpkey -algorithm ed25519` and `openssl pkey -pubout` write them.
const (
	privateType = "PRIVATE KEY"
	publicType  = "PUBLIC KEY"
)

// Generate writes a new private key to path and its public key to path.pub. It overwrites neither.
func Generate(path string) (ed25519.PublicKey, error) {
	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return nil, err
	}
	privateDER, err := x509.MarshalPKCS8PrivateKey(private)
	if err != nil {
		return nil, err
	}
	publicDER, err := x509.MarshalPKIXPublicKey(public)
	if err != nil {
		return nil, err
	}
	if err := create(path, 0o600, &pem.Block{Type: privateType, Bytes: privateDER}); err != nil {
		return nil, err
	}
	if err := create(path+".pub", 0o644, &pem.Block{Type: publicType, Bytes: publicDER}); err != nil {
		return nil, errors.Join(err, os.Remove(path))
	}
	return public, nil
}

func create(path string, mode os.FileMode, block *pem.Block) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if errors.Is(err, os.ErrExist) {
		return fmt.Errorf("%s exists, and a key is never overwritten; choose another name", path)
	}
	if err != nil {
		return err
	}
	if err := errors.Join(pem.Encode(file, block), file.Sync(), file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}

// LoadKey reads a private key. An empty path gives no key, and nothing is signed. Its errors never quote the file.
func LoadKey(path string) (ed25519.PrivateKey, error) {
	if path == "" {
		return nil, nil
	}
	blocks, err := readBlocks(path)
	if err != nil {
		return nil, err
	}
	if blocks[0].Type == publicType {
		return nil, fmt.Errorf("%s is a public key; signing takes the private one, whose name has no .pub", path)
	}
	parsed, _ := x509.ParsePKCS8PrivateKey(blocks[0].Bytes)
	key, ok := parsed.(ed25519.PrivateKey)
	if !ok {
		return nil, fmt.Errorf("%s is not an unencrypted Ed25519 key in PKCS #8 form; make one with `gavel keygen`", path)
	}
	return key, nil
}

// LoadTrust reads public keys. A file may hold several.
func LoadTrust(paths ...string) (trust Trust, err error) {
	for _, path := range paths {
		blocks, err := readBlocks(path)
		if err != nil {
			return nil, err
		}
		for _, block := range blocks {
			if block.Type == privateType {
				return nil, fmt.Errorf("%s is a private key; checking takes the public one, whose name ends in .pub", path)
			}
			parsed, _ := x509.ParsePKIXPublicKey(block.Bytes)
			key, ok := parsed.(ed25519.PublicKey)
			if !ok {
				return nil, fmt.Errorf("%s is not an Ed25519 public key; give the .pub file that `gavel keygen` wrote", path)
			}
			trust = append(trust, key)
		}
	}
	return trust, nil
}

func readBlocks(path string) (blocks []*pem.Block, err error) {
	const maxBytes = 1 << 20
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the key: %w; name a file that `gavel keygen` wrote", err)
	}
	defer func() { _ = file.Close() }()
	raw, err := textfile.ReadAtMost(file, maxBytes)
	if err != nil {
		return nil, fmt.Errorf("cannot read the key in %s: %w", path, err)
	}
	// A key that was pasted from a message is often indented.
	var text []byte
	for line := range bytes.Lines(raw) {
		text = append(append(text, bytes.TrimSpace(line)...), '\n')
	}
	for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
		blocks = append(blocks, block)
	}
	if len(blocks) == 0 {
		return nil, fmt.Errorf("%s holds no key in PEM form; make one with `gavel keygen`", path)
	}
	return blocks, nil
}
