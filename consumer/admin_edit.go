package consumer

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/consumer/internal/settings"
	"github.com/gavel/gavel/events"
)

const (
	// MaxSettingsBytes limits the settings that an Admin gives one pipeline, as JSON.
	MaxSettingsBytes = 32 << 10
	// maxRulebookBytes leaves half of a NATS message free, so that the configuration file's pipelines can grow.
	maxRulebookBytes = 512 << 10
	// leastRetention stops one pipeline from causing constant sweeps of its partition. It also catches "6m" (minutes) written for six months.
	leastRetention = 24 * time.Hour
)

// edit sets or deletes a pipeline's settings by writing a new rulebook. So the core, a replay and retention treat
// them exactly as they do the configuration file's, and the rulebook's compare-and-set orders concurrent changes.
func (w *Worker) edit(ctx context.Context, name string, request adminRequest) (PipelineVersion, error) {
	if err := cmp.Or(events.CheckPipeline(name), events.CheckName("by", request.By), w.checkSettings(request.Settings)); err != nil {
		return PipelineVersion{}, err
	}
	book, err := w.settings.Edit(ctx, name, func(book *aggregate.Rulebook) error { return applyEdit(book, name, request) })
	if err != nil {
		return PipelineVersion{}, err
	}
	edit := book.Edits[name]
	return PipelineVersion{Name: name, Source: versionIn(book, name).Source, Version: edit.Version, By: edit.By, At: edit.At, Settings: request.Settings}, nil
}

func (w *Worker) checkSettings(settings *aggregate.Pipeline) (err error) {
	if settings == nil {
		return nil
	}
	// A third-party policy may panic on its params, and one team's settings must not stop the worker.
	defer func() {
		if cause := recover(); cause != nil {
			err = events.Invalid.Errorf("the policy failed on these settings: %.300v; report it to the policy's author", cause)
		}
	}()
	if err := checkSettingsSize(settings); err != nil {
		return err
	}
	if settings.Retention != 0 && time.Duration(settings.Retention) < leastRetention {
		return events.Invalid.Errorf("retention is %v; give 1d or more, since only the configuration file can set less", settings.Retention)
	}
	if err := w.config.Engine.Check(*settings); err != nil {
		return events.AsRefusal(err)
	}
	return nil
}

func checkSettingsSize(settings *aggregate.Pipeline) error {
	body, err := json.Marshal(settings)
	if len(body) > MaxSettingsBytes {
		return events.TooLarge.Errorf("the settings are %d bytes as JSON; the limit is %d (32 KiB), so put larger ones in the configuration file", len(body), MaxSettingsBytes)
	}
	return err
}

func applyEdit(book *aggregate.Rulebook, name string, request adminRequest) error {
	current := versionIn(*book, name)
	switch {
	case current.Source == SourceFile:
		return Configured.Errorf("the configuration file names the pipeline %s; change it there, and send the service SIGHUP", name)
	case book.RulesVersion() < 2:
		// A worker that knows only rules 1 would drop the settings when it next starts.
		return errors.New("settings can be changed only once every worker is upgraded and the latest rules are in force")
	case current.Source == SourceNone && request.Settings == nil:
		return errNoSettings(name)
	case settings.SameJSON(current.Settings, request.Settings):
		return nil
	case request.Version == AnyVersion, request.Version == current.Version:
	case current.Source == SourceNone:
		return Stale.Errorf("the change is based on version %d, but the pipeline %s now has no settings", request.Version, name)
	case request.Version == 0:
		return Stale.Errorf("the pipeline %s has settings already: version %d, by %s", name, current.Version, current.By)
	default:
		return Stale.Errorf("the change is based on version %d, but the pipeline %s now has version %d, by %s", request.Version, name, current.Version, current.By)
	}
	if request.ForTeam {
		if err := checkLimitsKept(current.Settings, request.Settings); err != nil {
			return err
		}
	}
	before, _ := json.Marshal(book) // cannot fail: the rulebook was read from JSON
	book.Edits[name] = aggregate.Edit{Version: book.Edits[name].Version + 1, By: request.By, At: time.Now().UTC().Truncate(time.Second), InForce: request.Settings != nil}
	if request.Settings == nil {
		delete(book.Pipelines, name)
		return nil
	}
	book.Pipelines[name] = *request.Settings
	after, err := json.Marshal(book)
	if len(after) > max(maxRulebookBytes, len(before)) {
		return events.TooLarge.Errorf("the pipelines that share a partition with %s would have more than 512 KiB of settings, which is the limit; shorten these, or choose another name", name)
	}
	return err
}

// checkLimitsKept lets a limit be added or lowered. Limits protect the other teams, so a team cannot lift its own. Either argument may be nil.
func checkLimitsKept(current, next *aggregate.Pipeline) error {
	before := cmp.Or(current, new(aggregate.Pipeline)).Limits
	after := cmp.Or(next, new(aggregate.Pipeline)).Limits
	check := func(key string, before, after int) error {
		if before == 0 || after > 0 && after <= before {
			return nil
		}
		return KeepsLimits.Errorf("limits.%s is %d, and only an administrator of every pipeline can raise or remove it; keep it in the settings, or ask one", key, before)
	}
	return cmp.Or(check("open_reviews", before.OpenReviews, after.OpenReviews), check("reviews_per_minute", before.ReviewsPerMinute, after.ReviewsPerMinute))
}
