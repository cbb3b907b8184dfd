package config

import (
	"crypto/ed25519"

	"github.com/gavel/gavel/internal/lib/signing"
)

// Signing lets an auditor check who wrote a decision.
type Signing struct {
	// Key is the file of a private key from `gavel keygen`. Workers sign each decision, amendment and summary with it.
	Key string `yaml:"key"`
}

// Load returns the key, or nil if none is set.
func (s *Signing) Load() (ed25519.PrivateKey, error) {
	if s.Key == "" {
		return nil, nil
	}
	return signing.LoadKey(s.Key)
}
