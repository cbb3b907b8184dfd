package httpapi

import (
	"net/http"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/config"
	"github.com/gavel/gavel/schemas"
)

// route is one operation. A test checks the OpenAPI document against this table.
type route struct {
	pattern string
	access  config.Access
	handle  func(*call) error
	// query names the parameters that it takes, separated by spaces.
	query string
	// waits says that the handler sets its own time limit.
	waits bool
	// allPipelines refuses a token that is limited to some pipelines.
	allPipelines bool
}

// These are special values for route.access. No token has them.
const (
	anyone   config.Access = ""
	anyToken config.Access = "token"
	// bySender lets the handler check the access, because it depends on the type of event.
	bySender config.Access = "sender"
	// readOrAdmin lets an administrator see the settings that it changes.
	readOrAdmin config.Access = "read or admin"
)

func (a *API) routes() []route {
	const (
		pipeline = "/v1/pipelines/{pipeline}"
		review   = pipeline + "/reviews/{review}"
		batch    = pipeline + "/batches/{batch}"
		filters  = "phase batch policy outcome gate standing degraded waiting search limit cursor"
	)
	return []route{
		{pattern: "GET /v1/openapi.yaml", access: anyone, handle: describe},
		{pattern: "GET /v1/session", access: anyToken, handle: a.session},

		{pattern: "POST " + pipeline + "/events", access: bySender, handle: a.postEvents, query: "sender"},
		{pattern: "PUT " + review, access: config.Write, handle: a.postPlain(events.TypeOpened), query: "id"},
		{pattern: "POST " + review + "/verdicts", access: config.Write, handle: a.postPlain(events.TypeVerdict), query: "id sender"},
		{pattern: "POST " + review + "/answers", access: config.Write, handle: a.postPlain(events.TypeAnswer), query: "id sender"},
		{pattern: "POST " + review + "/cancel", access: config.Write, handle: a.postPlain(events.TypeCancelled), query: "id"},
		{pattern: "POST " + review + "/labels", access: config.Write, handle: a.postPlain(events.TypeLabel), query: "id"},
		{pattern: "POST " + review + "/overrides", access: config.Override, handle: a.postPlain(events.TypeOverride), query: "id"},
		{pattern: "POST " + review + "/dismissals", access: config.Override, handle: a.postPlain(events.TypeDismissal), query: "id"},
		{pattern: "DELETE " + review, access: config.Admin, handle: a.eraseReview, query: "id by reason attempts expired"},
		{pattern: "PUT " + batch, access: config.Write, handle: a.postPlain(events.TypeBatchOpened), query: "id"},
		{pattern: "POST " + batch + "/seal", access: config.Write, handle: a.postPlain(events.TypeBatchSealed), query: "id"},

		{pattern: "GET /v1/settings", access: readOrAdmin, handle: a.listSettings},
		{pattern: "GET " + pipeline + "/settings", access: readOrAdmin, handle: a.showSettings},
		{pattern: "GET " + pipeline + "/settings/history", access: readOrAdmin, handle: a.showSettingsHistory},
		{pattern: "PUT " + pipeline + "/settings", access: config.Admin, handle: a.putSettings},
		{pattern: "DELETE " + pipeline + "/settings", access: config.Admin, handle: a.deleteSettings},

		{pattern: "GET /v1/export", access: config.Read, handle: a.export, query: "pipeline review since until", waits: true},
		{pattern: "GET /v1/ballots", access: config.Read, handle: a.listBallots, query: "pipeline batch since reviews", waits: true},
		{pattern: "GET " + batch + "/decisions", access: config.Read, handle: a.batchDecisions, query: "id", waits: true},

		{pattern: "GET /v1/pipelines", access: config.Read, handle: a.listPipelines},
		{pattern: "GET /v1/reviews", access: config.Read, handle: a.listReviews, query: filters},
		{pattern: "GET " + pipeline + "/reviews", access: config.Read, handle: a.listReviews, query: filters},
		{pattern: "GET " + review, access: config.Read, handle: a.showReview, query: "id"},
		{pattern: "GET " + review + "/decision", access: config.Read, handle: a.showDecision, query: "id wait format", waits: true},
		{pattern: "GET " + review + "/findings", access: config.Read, handle: a.showFindings, query: "id"},
		{pattern: "GET " + review + "/answers", access: config.Read, handle: a.showAnswers, query: "id request item"},
		{pattern: "GET " + review + "/report", access: config.Read, handle: a.showReport, query: "id"},
		{pattern: "GET " + pipeline + "/decisions", access: config.Read, handle: a.streamDecisions, query: "after amendments", waits: true},
		{pattern: "GET /v1/batches", access: config.Read, handle: a.listBatches, query: "limit"},
		{pattern: "GET " + pipeline + "/batches", access: config.Read, handle: a.listBatches, query: "limit"},
		{pattern: "GET " + batch, access: config.Read, handle: a.showBatch, query: "id"},
		{pattern: "GET " + batch + "/costs", access: config.Read, handle: a.showBatchCosts, query: "id"},
		{pattern: "GET " + batch + "/comparison", access: config.Read, handle: a.compareBatch, query: "id baseline min_pass no_regression max_drop"},
		{pattern: "GET " + pipeline + "/judges", access: config.Read, handle: a.showJudges, query: "batch since reviews"},

		{pattern: "GET /v1/requests", access: config.Read, handle: a.listRequests, query: "role review limit cursor"},
		{pattern: "GET " + pipeline + "/requests", access: config.Read, handle: a.listRequests, query: "role review limit cursor"},
		{pattern: "GET /v1/refusals", access: config.Read, handle: a.listRefusals, query: "limit cursor"},
		{pattern: "GET " + pipeline + "/refusals", access: config.Read, handle: a.listRefusals, query: "batch limit cursor"},
		{pattern: "GET /v1/publishers", access: config.Read, handle: a.listPublishers, allPipelines: true},
		{pattern: "GET /v1/publishers/{publisher}/parked", access: config.Read, handle: a.listParked, allPipelines: true},
		{pattern: "POST /v1/publishers/{publisher}/retry", access: config.Override, handle: a.retryPublisher, query: "event", allPipelines: true},
		{pattern: "POST /v1/publishers/{publisher}/skip", access: config.Override, handle: a.skipDelivery, allPipelines: true},
		{pattern: "POST /v1/publishers/{publisher}/discard", access: config.Override, handle: a.discardParked, query: "event", allPipelines: true},
	}
}

func describe(c *call) error { return c.send(http.StatusOK, "application/yaml", schemas.OpenAPI()) }
