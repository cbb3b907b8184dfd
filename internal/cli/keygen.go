package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/gavel/gavel/internal/lib/signing"
	"github.com/gavel/gavel/internal/report"
)

func keygenCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "keygen FILE",
		Short: "Make a key that signs decisions and audit bundles",
		Long: `Write a new Ed25519 private key to FILE, and its public key to FILE.pub.

The private key is for signing.key in the configuration, and for export --sign.
Auditors get the public key, for replay --trust.`,
		Example: `  gavel keygen gavel.key`,
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("name one file for the key, as in `gavel keygen gavel.key`")
			}
			public, err := signing.Generate(args[0])
			if err != nil {
				return err
			}
			_, err = fmt.Printf("Made the key %s.\nKeep %s secret, and give %[2]s.pub to your auditors.\n", signing.Fingerprint(public), report.Plain(args[0]))
			return err
		},
	}
}
