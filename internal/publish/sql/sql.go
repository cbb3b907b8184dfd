// Package sql writes decisions to SQLite or PostgreSQL, in the tables decisions, verdicts, findings and overrides.
package sql

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"slices"
	"strings"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/publish"
)

// Destination is one database.
type Destination struct {
	db      *sql.DB
	dialect dialect
	secrets publish.Secrets
	// migrated is cleared by any failure, as the database may come back empty.
	migrated bool
}

// New checks a URL such as sqlite:decisions.db or postgres://user@host/db. It
// does not connect: the database may be down.
func New(address string) (*Destination, error) {
	switch scheme, _, _ := strings.Cut(address, ":"); scheme {
	case "sqlite":
		return newSQLite(address)
	case "postgres", "postgresql":
		return newPostgres(address)
	}
	return nil, errors.New("url must be like sqlite:decisions.db or postgres://user:password@host/database")
}

// Topics lists the kinds of event that it takes.
func Topics() []publish.Topic {
	return []publish.Topic{publish.Decisions, publish.Overrides, publish.Erasures}
}

// Plan implements publish.Planner. A group is one transaction.
func (*Destination) Plan(backlog []publish.Message) [][]publish.Message {
	const perTransaction = 100
	return publish.Groups(backlog, perTransaction)
}

// Deliver writes each decision that is not there yet, with its verdicts and findings, and deletes the rows of each erased review.
func (d *Destination) Deliver(ctx context.Context, group []publish.Message) error {
	if err := d.write(ctx, group, (*sql.Tx).Commit); err != nil {
		return err
	}
	if d.dialect.afterErasure == nil || !slices.ContainsFunc(group, func(m publish.Message) bool { return m.Topic == publish.Erasures }) {
		return nil
	}
	return d.dialect.afterErasure(ctx)
}

// Test creates the tables, writes a decision and rolls it back.
func (d *Destination) Test(ctx context.Context) error {
	decision := &events.Decision{Judges: make([]events.Judge, 1), Findings: make([]events.Point, 1)}
	probe := publish.Message{Event: events.Event{ID: "test-" + rand.Text(), Data: []byte("{}")}, Data: decision}
	return d.write(ctx, []publish.Message{probe}, (*sql.Tx).Rollback)
}

// Close closes the database.
func (d *Destination) Close() error { return d.db.Close() }

func (d *Destination) write(ctx context.Context, group []publish.Message, end func(*sql.Tx) error) (err error) {
	defer func() {
		d.migrated = err == nil
		err = d.secrets.Hide(err)
	}()
	if !d.migrated {
		if err := d.migrate(ctx); err != nil {
			return err
		}
	}
	err = d.transact(ctx, end, func(tx *sql.Tx) error {
		for _, message := range group {
			if err := store(ctx, tx, message); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil && d.dialect.refusesData(err) {
		return &publish.Failure{Reason: err.Error(), Permanent: true}
	}
	if err == nil && d.dialect.confirm != nil {
		return d.dialect.confirm()
	}
	return err
}

func (d *Destination) transact(ctx context.Context, end, work func(*sql.Tx) error) error {
	tx, err := d.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	if d.dialect.searchPath != "" {
		_, err = tx.ExecContext(ctx, "SELECT set_config('search_path', $1, true)", d.dialect.searchPath)
	}
	if err == nil {
		err = work(tx)
	}
	if err != nil {
		_ = tx.Rollback()
		return err
	}
	return end(tx)
}
