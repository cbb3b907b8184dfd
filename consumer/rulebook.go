package consumer

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/broker/denial"
	"github.com/gavel/gavel/internal/broker/logreader"
)

// recordSettings appends a rulebook to each partition whose latest one differs,
// so that decisions depend on the log and never on a worker's configuration.
func (s store) recordSettings(ctx context.Context, engine *aggregate.Engine, pipelines map[string]aggregate.Pipeline) error {
	denials := denial.Watch(s.js.Conn())
	shares := make([]map[string]aggregate.Pipeline, s.partitions)
	for name, pipeline := range pipelines {
		partition := s.partitionOf(name)
		if shares[partition] == nil {
			shares[partition] = map[string]aggregate.Pipeline{}
		}
		shares[partition][name] = pipeline
	}
	for partition, share := range shares {
		err := patiently(ctx, func() error {
			if err := s.recordRulebook(ctx, s.control(partition, aggregate.RulebookToken), engine.Rulebook(share)); err != nil {
				return explain("record the pipelines' settings in the log", denials.Explain(err))
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (s store) recordRulebook(ctx context.Context, subject string, book aggregate.Rulebook) error {
	body, err := json.Marshal(book)
	if err != nil {
		return err
	}
	last, err := s.log.Last(ctx, subject)
	if err != nil && !errors.Is(err, logreader.ErrNotFound) {
		return err
	}
	if bytes.Equal(last.Body, body) {
		return nil
	}
	_, err = s.js.Publish(ctx, subject, body)
	return err
}

func checkPipelines(engine *aggregate.Engine, pipelines map[string]aggregate.Pipeline) error {
	for name, pipeline := range pipelines {
		if err := errors.Join(events.CheckPipeline(name), engine.Check(pipeline)); err != nil {
			return fmt.Errorf("pipeline %s: %w", name, err)
		}
	}
	return nil
}

// Pipeline returns the settings that the log holds for a pipeline's next review. One that is not configured has none.
func (r *Reader) Pipeline(ctx context.Context, name string) (aggregate.Pipeline, error) {
	last, err := r.store.log.Last(ctx, r.store.control(r.store.partitionOf(name), aggregate.RulebookToken))
	if errors.Is(err, logreader.ErrNotFound) {
		return aggregate.Pipeline{}, nil
	}
	var book aggregate.Rulebook
	if err == nil {
		err = json.Unmarshal(last.Body, &book)
	}
	return book.Pipelines[name], err
}
