package cli

import (
	"cmp"
	"errors"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gavel/gavel/internal/cli/backend"
	"github.com/gavel/gavel/internal/lib/textfile"
)

// registerEither adds the flags for connecting over either NATS or HTTP. The token has no flag, since other users can see a command's arguments.
func (c *connection) registerEither(cmd *cobra.Command) {
	cmd.Flags().StringVar(&c.api, "url", "", "`URL` of the HTTP API, in place of NATS ($GAVEL_URL); the token is $GAVEL_TOKEN")
	cmd.Flags().StringVar(&c.tokenFile, "token-file", "", "read the token from `FILE` ($GAVEL_TOKEN_FILE)")
	c.register(cmd)
	cmd.MarkFlagsMutuallyExclusive("url", "nats")
}

// connect opens a session, which lasts until the command ends. Flags win over the environment, and NATS_URL wins over GAVEL_URL.
func (a *app) connect(c *connection) (s backend.Session, err error) {
	if c.url == "" && os.Getenv("NATS_URL") == "" {
		c.api = cmp.Or(c.api, os.Getenv("GAVEL_URL"))
	}
	switch {
	case c.api != "":
		s.Backend, err = c.connectHTTP()
	case c.tokenFile != "":
		err = errors.New("--token-file goes with --url; give the address of the HTTP API there")
	default:
		s.Backend, err = a.connectNATS(c)
	}
	return s, err
}

func (c *connection) connectHTTP() (*backend.HTTP, error) {
	token, err := c.token()
	if err != nil {
		return nil, err
	}
	return backend.NewHTTP(c.api, strings.TrimSpace(token), warn)
}

func (c *connection) token() (string, error) {
	const longest = 8 << 10
	path := cmp.Or(c.tokenFile, os.Getenv("GAVEL_TOKEN_FILE"))
	if path == "" {
		return os.Getenv("GAVEL_TOKEN"), nil
	}
	// Do not quote the path: the user may have given the token itself instead.
	unreadable := errors.New("cannot read the file that --token-file or GAVEL_TOKEN_FILE names; check the path, and that it holds only the token")
	file, err := os.Open(path)
	if err != nil {
		return "", unreadable
	}
	defer func() { _ = file.Close() }()
	text, err := textfile.ReadAtMost(file, longest)
	if err != nil {
		return "", unreadable
	}
	return string(text), nil
}
