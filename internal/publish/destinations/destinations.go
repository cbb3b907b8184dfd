// Package destinations builds the publishers that a configuration describes.
// It is the only package that links every kind of destination.
package destinations

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/config"
	"github.com/gavel/gavel/internal/lib/lists"
	"github.com/gavel/gavel/internal/publish"
	"github.com/gavel/gavel/internal/publish/slack"
	"github.com/gavel/gavel/internal/publish/webhook"
)

// Open returns the publishers, for the caller to close. It connects to no destination, because any may be down.
// An error names its line in the configuration file.
func Open(c *config.Config) ([]publish.Publisher, error) {
	common := shared{publicURL: c.HTTP.PublicURL, pacer: slack.NewPacer(slack.Interval)}
	var opened []publish.Publisher
	for i, p := range c.Publishers {
		publisher, err := open(p, common)
		if err != nil {
			_ = publish.CloseAll(opened)
			return nil, c.Locate(config.At(err, "publishers", strconv.Itoa(i)))
		}
		opened = append(opened, publisher)
	}
	return opened, nil
}

// Check reports what is wrong with the publishers' settings, beyond what config.Load can tell.
func Check(c *config.Config) error {
	opened, err := Open(c)
	if err != nil {
		return err
	}
	return publish.CloseAll(opened)
}

// Warnings lists the publishers' settings that work, but are not safe.
func Warnings(c *config.Config) (all []string) {
	for _, p := range c.Publishers {
		if p.Webhook == nil || p.Webhook.Secret == nil {
			continue
		}
		if err := webhook.CheckSecretLength(*p.Webhook.Secret); err != nil {
			all = append(all, fmt.Sprintf("publisher %s: %v", p.Name, err))
		}
	}
	return all
}

func open(p config.Publisher, common shared) (publish.Publisher, error) {
	if err := publish.CheckName(p.Name); err != nil {
		return publish.Publisher{}, err
	}
	filter, err := filterOf(p)
	if err != nil {
		return publish.Publisher{}, err
	}
	given := slices.DeleteFunc(kinds(p), func(k kind) bool { return !k.given })
	if len(given) != 1 {
		names := strings.Join(lists.Map(kinds(p), func(k kind) string { return k.name }), ", ")
		return publish.Publisher{}, fmt.Errorf("give exactly one of %s; each destination needs a publisher of its own", names)
	}
	kind := given[0]
	for _, topic := range filter.Topics {
		if kind.topics != nil && !slices.Contains(kind.topics, topic) {
			return publish.Publisher{}, fmt.Errorf("events has %q, which %s cannot take; remove it, or use a blob publisher", topic, kind.name)
		}
	}
	if len(filter.Topics) == 0 || slices.Contains(filter.Topics, publish.Decisions) {
		filter.Topics = append(filter.Topics, publish.Decisions, publish.Overrides)
		filter.Quiet = kind.chat
		if filter.Quiet {
			filter.Topics = append(filter.Topics, publish.Batches)
		}
		slices.Sort(filter.Topics)
		filter.Topics = slices.Compact(filter.Topics)
	}
	if kind.stores && !slices.Contains(filter.Topics, publish.Erasures) {
		filter.Topics = append(filter.Topics, publish.Erasures)
	}
	destination, err := kind.open(p, common)
	if err != nil {
		return publish.Publisher{}, config.At(err, kind.name)
	}
	return publish.Publisher{Name: p.Name, Kind: kind.name, Filter: filter, Backfill: *cmp.Or(p.Backfill, &kind.stores), Destination: destination}, nil
}

func filterOf(p config.Publisher) (publish.Filter, error) {
	topics, badTopic := readWords(p.Events, publish.Topics())
	gates, badGate := readWords(p.Gates, []events.Gate{events.GatePass, events.GateFail, events.GateNone})
	filter := publish.Filter{Topics: topics, Pipelines: p.Pipelines, Gates: gates, Degraded: p.Degraded}
	filter.Outcomes = lists.Map(p.Outcomes, events.Fold)
	return filter, cmp.Or(config.At(badTopic, "events"), config.At(badGate, "gates"))
}

// readWords folds names, and refuses one that is not among the known words.
func readWords[Word ~string](names config.Names, known []Word) (words []Word, err error) {
	for _, name := range names {
		word := Word(events.Fold(name))
		if !slices.Contains(known, word) {
			return nil, fmt.Errorf("%.40q is unknown; choose from %v", name, known)
		}
		words = append(words, word)
	}
	return words, nil
}
