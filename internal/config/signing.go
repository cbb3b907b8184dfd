package config

// Signing lets an auditor check who wrote a decision.
type Signing struct {
	// Key is the file of a private key from `gavel keygen`. Workers sign each decision, amendment and summary with it.
	Key string `yaml:"key"`
}
