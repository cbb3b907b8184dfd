package server

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gavel/gavel/internal/config"
	"github.com/gavel/gavel/internal/lib/parallel"
	"github.com/gavel/gavel/internal/publish"
)

// Reloaded says what a reload did, by the keys of the configuration file.
type Reloaded struct {
	// Changed lists the keys that took effect, even if the reload later failed. NeedRestart lists the changed keys that only a restart applies.
	Changed, NeedRestart []string
}

// Reload applies the pipelines, tokens, users and publishers of a configuration that has been checked. Call it while Run runs.
//
// Every step that a bad configuration can fail comes first, so such an error changes nothing. Credentials are
// replaced next, so that one can be revoked during an outage. After an error, call Reload again to apply the rest.
func (s *Service) Reload(ctx context.Context, next *config.Config) (r Reloaded, err error) {
	s.reloading.Lock()
	defer s.reloading.Unlock()
	// `gavel serve` does not read these three sections.
	differing := slices.DeleteFunc(config.Differences(&s.inForce, next), func(key string) bool {
		section, _, _ := strings.Cut(key, ".")
		return slices.Contains([]string{"agents", "review", "budget"}, section)
	})
	steps := []struct {
		key   string
		apply func(context.Context, *config.Config) error
	}{{"nats.users", s.reloadUsers}, {"http.tokens", s.reloadTokens}, {"publishers", s.reloadPublishers}, {"pipelines", s.reloadPipelines}}
	if s.api != nil && len(next.HTTP.Tokens) == 0 && len(s.inForce.HTTP.Tokens) > 0 {
		return r, errors.New("the file has no http.tokens, which would open the API to all; keep one, or restart the service if you mean it")
	}
	for _, step := range steps {
		changed := slices.Contains(differing, step.key)
		// Another worker may have recorded its own pipelines since, so these are recorded again whether or not they have changed.
		if !changed && step.key != "pipelines" {
			continue
		}
		if err := step.apply(ctx, next); err != nil {
			return r, fmt.Errorf("%s: %w", step.key, err)
		}
		if changed {
			r.Changed = append(r.Changed, step.key)
		}
	}
	r.NeedRestart = slices.DeleteFunc(differing, func(key string) bool { return slices.Contains(r.Changed, key) })
	return r, nil
}

func (s *Service) reloadUsers(_ context.Context, next *config.Config) error {
	if s.SetUsers == nil {
		s.Logger.Warn("nats.users has changed, but the NATS servers are not gavel's own; run `gavel config accounts` again, and reload them")
	} else if err := s.SetUsers(next.NATS.AccessUsers()); err != nil {
		return err
	}
	s.inForce.NATS.Users = next.NATS.Users
	return nil
}

func (s *Service) reloadTokens(_ context.Context, next *config.Config) error {
	if s.api != nil {
		s.api.SetTokens(next.HTTP.Tokens)
	}
	s.inForce.HTTP.Tokens = next.HTTP.Tokens
	return nil
}

func (s *Service) reloadPublishers(ctx context.Context, next *config.Config) error {
	if s.has(Publish) {
		wanted := *next
		// Keep the old public URL for links in messages, because the API goes on using it until a restart.
		wanted.HTTP.PublicURL = s.inForce.HTTP.PublicURL
		opened, err := s.openDelivery(ctx, &wanted)
		if err != nil {
			return err
		}
		if err := parallel.Send(ctx, s.deliveries, opened); err != nil {
			return errors.Join(err, publish.CloseAll(opened.publishers))
		}
	}
	s.inForce.Publishers = next.Publishers
	return nil
}

func (s *Service) reloadPipelines(ctx context.Context, next *config.Config) error {
	if s.worker != nil {
		if err := s.worker.SetPipelines(ctx, next.Rules()); err != nil {
			return err
		}
	}
	s.inForce.Pipelines = next.Pipelines
	return nil
}
