package httpapi

import (
	"net/http"
	"slices"
	"strings"

	"github.com/gavel/gavel/internal/config"
)

// authorize checks a call against its token's access and pipelines.
func (a *API) authorize(c *call, route route) (err error) {
	if route.access == anyone {
		return nil
	}
	if c.token, err = a.tokens.identify(c.r); err != nil {
		return err
	}
	if err := c.mustSee(c.r.PathValue("pipeline")); err != nil {
		return err
	}
	switch {
	case route.allPipelines && len(c.token.Pipelines) > 0 && c.token.Grants(route.access):
		return forbidden("publishers serve every pipeline, and the token %s is only for some", c.token.Name)
	case route.access == readOrAdmin && (c.token.Grants(config.Read) || c.token.Grants(config.Admin)):
		return nil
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

// mustSee refuses a pipeline that the token is not for. It accepts an empty name.
func (c *call) mustSee(pipeline string) error {
	if pipeline == "" || c.sees(pipeline) {
		return nil
	}
	return forbidden("the token %s is only for %s", c.token.Name, strings.Join(c.token.Pipelines, ", "))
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
	// Policies are those that a pipeline's settings may name.
	Policies []string `json:"policies"`
}

func (a *API) session(c *call) error {
	t := c.token
	access := slices.DeleteFunc(config.Accesses(), func(access config.Access) bool { return !t.Grants(access) })
	return c.json(http.StatusOK, session{t.Name, access, t.Pipelines, t.Sender, t.Person, a.Engine.Names()})
}
