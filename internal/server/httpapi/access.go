package httpapi

import (
	"crypto/sha256"
	"net/http"
	"slices"
	"strings"

	"github.com/gavel/gavel/internal/config"
)

// tokens are keyed by a hash of the secret, so that the time of a lookup says nothing about one.
type tokens map[[sha256.Size]byte]*config.Token

func newTokens(list []config.Token) tokens {
	t := tokens{}
	for _, token := range list {
		t[sha256.Sum256([]byte(token.Secret()))] = &token
	}
	return t
}

func (t tokens) identify(r *http.Request) (*config.Token, error) {
	if len(t) == 0 {
		return &config.Token{Access: config.Names{string(config.Read), string(config.Write), string(config.Override)}}, nil
	}
	scheme, secret, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return nil, problemf(http.StatusUnauthorized, "unauthorized", "this service needs a token; send the header Authorization: Bearer TOKEN")
	}
	token := t[sha256.Sum256([]byte(strings.TrimSpace(secret)))]
	if token == nil {
		return nil, problemf(http.StatusUnauthorized, "unauthorized", "the token is not one of those under http.tokens in the config file")
	}
	return token, nil
}

// authorize checks a call against its token's access and pipelines.
func (a *API) authorize(c *call, route route) (err error) {
	if route.access == anyone {
		return nil
	}
	if c.token, err = a.tokens.identify(c.r); err != nil {
		return err
	}
	if pipeline := c.r.PathValue("pipeline"); pipeline != "" && !c.sees(pipeline) {
		return forbidden("the token %s is only for %s", c.token.Name, strings.Join(c.token.Pipelines, ", "))
	}
	switch {
	case route.access == anyToken, route.access == bySender && c.token.Grants(config.Override):
		return nil
	case route.access == bySender:
		return c.need(config.Write)
	}
	return c.need(route.access)
}

func (c *call) need(access config.Access) error {
	if c.token.Grants(access) {
		return nil
	}
	return forbidden("the token %s lacks the access %s", c.token.Name, access)
}

func (c *call) sees(pipeline string) bool {
	return len(c.token.Pipelines) == 0 || slices.Contains(c.token.Pipelines, pipeline)
}

// scope is the pipeline to read, or "" for all. The results for all must be filtered with sees.
func (c *call) scope() string {
	if c.pipeline == "" && len(c.token.Pipelines) == 1 {
		return c.token.Pipelines[0]
	}
	return c.pipeline
}

// session is what the caller may do.
type session struct {
	// Token is the token's name, or empty if the service has none.
	Token     string          `json:"token"`
	Access    []config.Access `json:"access"`
	Pipelines []string        `json:"pipelines,omitempty"`
	Sender    string          `json:"sender,omitempty"`
	Person    string          `json:"person,omitempty"`
}

func (a *API) session(c *call) error {
	t := c.token
	access := slices.DeleteFunc([]config.Access{config.Read, config.Write, config.Override}, func(access config.Access) bool { return !t.Grants(access) })
	return c.json(http.StatusOK, session{t.Name, access, t.Pipelines, t.Sender, t.Person})
}
