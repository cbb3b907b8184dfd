// Package config reads and checks gavel's configuration file. It opens nothing that the file names.
//
// Each top-level key is a section with a file of its own here. The comments on
// the fields are the reference documentation, so they are written for users.
package config

import (
	"errors"
	"strconv"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
)

// Config is the whole file. The zero value is a valid configuration.
type Config struct {
	// Storage sets up the streams that `gavel serve` creates.
	Storage Storage `yaml:"storage"`
	// NATS says who may connect to the NATS server, and what each may do.
	NATS NATS `yaml:"nats"`
	// Pipelines gives the settings of each pipeline's reviews, by the pipeline's name.
	Pipelines map[string]Pipeline `yaml:"pipelines"`
	// HTTP sets up the HTTP API and the console.
	HTTP HTTP `yaml:"http"`
	// Publishers carry decisions to Slack, webhooks and storage.
	Publishers []Publisher `yaml:"publishers"`
	// Agents are the commands and models that `gavel run`, `triage` and `agent` ask.
	Agents []Agent `yaml:"agents"`
	// Review says what `gavel review` shows its judges.
	Review Review `yaml:"review"`
	// Budget limits what one `gavel run`, `review` or `triage` may spend.
	Budget Budget `yaml:"budget"`
	// People, if any are listed, are the only ones who may answer requests in the terminal, over HTTP or in Slack.
	People []Person `yaml:"people"`
	// Signing lets an auditor check who wrote a decision.
	Signing Signing `yaml:"signing"`
	// Retention, such as `400d`, is how long a finished review is kept after its last event. Unless it is set, nothing is deleted.
	Retention events.Duration `yaml:"retention"`

	// file is where the configuration came from. It is the zero value if there was none.
	file source
}

// section is one top-level key and its validation. A check uses At to say where an error is.
type section struct {
	key   string
	check func() error
}

func (c *Config) sections(engine *aggregate.Engine) []section {
	return []section{
		{"storage", c.Storage.check},
		{"nats", c.NATS.check},
		{"http", c.HTTP.check},
		{"pipelines", func() error { return c.checkPipelines(engine) }},
		{"publishers", c.checkPublishers},
		{"agents", func() error { return checkList(c.Agents, (*Agent).check) }},
		{"review", c.Review.check},
		{"budget", c.Budget.Check},
		{"people", func() error { return checkList(c.People, (*Person).check) }},
		{"retention", c.checkRetention},
	}
}

// placed is an error with the path of the key that it is about. See At.
type placed struct {
	path []string
	err  error
}

func (p *placed) Error() string { return p.err.Error() }
func (p *placed) Unwrap() error { return p.err }

// At says where in its section an error is, by keys and list indexes. It passes nil through.
func At(err error, path ...string) error {
	if err == nil {
		return nil
	}
	if inner, ok := errors.AsType[*placed](err); ok {
		return &placed{append(path, inner.path...), inner.err}
	}
	return &placed{path, err}
}

// checkList checks each entry of a list, given the entries before it. An error says which entry is wrong.
func checkList[T any](list []T, check func(entry *T, earlier []T) error) error {
	for i := range list {
		if err := check(&list[i], list[:i]); err != nil {
			return At(err, strconv.Itoa(i))
		}
	}
	return nil
}

func checkNames(names Names, check func(string) error) error {
	return checkList(names, func(name *string, _ []string) error { return check(*name) })
}
