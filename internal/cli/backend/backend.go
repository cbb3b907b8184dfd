// Package backend is how a command reaches the service: over NATS, or over the HTTP API with a token.
// A command is written once, against Backend, and prints the same either way.
package backend

import (
	"context"
	"iter"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/client"
	"github.com/gavel/gavel/consumer"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/audit"
	"github.com/gavel/gavel/internal/scorecard"
)

// source is the CloudEvents source of the events that commands make.
const source = "urn:gavel:cli"

// Backend is a running service. An empty pipeline name means every pipeline that the credential may read. It is safe for concurrent use.
type Backend interface {
	// These have the contracts of client.Client's methods.

	Send(ctx context.Context, pipeline, sender string, event events.Event) (events.Receipt, error)
	WaitStanding(ctx context.Context, pipeline, review string) (*client.Standing, error)
	WaitClosed(ctx context.Context, pipeline, review string) (*events.Closed, error)
	WaitBatch(ctx context.Context, pipeline, batch string) (*events.Batch, error)
	BatchDecisions(ctx context.Context, batch *events.Batch) iter.Seq2[*events.Decision, error]
	Erase(ctx context.Context, pipeline string, erasure events.Erasure) ([]*events.Erased, error)
	Latest(ctx context.Context, pipeline, review string) (string, error)

	// These have the contracts of consumer.Reader's methods. Over HTTP, a status has only the fields that have a JSON name.

	Show(ctx context.Context, pipeline, review string) (*aggregate.Status, error)
	List(ctx context.Context, query consumer.Query) (consumer.Page, error)
	Batch(ctx context.Context, pipeline, batch string) (*events.Batch, error)
	ListBatches(ctx context.Context, pipeline string) ([]*events.Batch, error)
	Pipeline(ctx context.Context, name string) (aggregate.Pipeline, error)

	// These have the contracts of consumer.Admin's methods.

	SetSettings(ctx context.Context, name string, settings aggregate.Pipeline, version int) (consumer.PipelineVersion, error)
	DeleteSettings(ctx context.Context, name string, version int) (consumer.PipelineVersion, error)
	Settings(ctx context.Context, name string) (consumer.PipelineVersion, error)
	SettingsHistory(ctx context.Context, name string) ([]consumer.PipelineVersion, error)
	AllSettings(ctx context.Context) ([]consumer.PipelineVersion, error)

	// Histories has the contract of scorecard.FromLog.
	Histories(ctx context.Context, selection scorecard.Selection) ([]scorecard.History, error)
	// Audit returns what a replay or an export of the selection reads. It may return audit.ErrNothing. The caller must call release.
	Audit(ctx context.Context, selection audit.Selection) (_ audit.Source, release func(), err error)
}
