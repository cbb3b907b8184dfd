package sql

import (
	"context"
	"database/sql"
	"embed"
	"fmt"
	"io/fs"
)

// A migration's version is its place in name order. Released ones never change,
// and a new one may only add, so that an older gavel can still write.
//
//go:embed migrations/*.sql
var migrations embed.FS

// migrate brings the tables up to date, in one transaction.
func (d *Destination) migrate(ctx context.Context) error {
	names, err := fs.Glob(migrations, "migrations/*.sql")
	if err != nil {
		return err
	}
	if err := d.dialect.prepare(); err != nil {
		return err
	}
	// Check the version first, so that a role that may not create tables can still write to ones that are up to date.
	if d.hasVersion(ctx, len(names)) {
		return nil
	}
	return d.transact(ctx, (*sql.Tx).Commit, func(tx *sql.Tx) error {
		if d.dialect.lock != "" {
			if _, err := tx.ExecContext(ctx, d.dialect.lock); err != nil {
				return err
			}
		}
		if _, err := tx.ExecContext(ctx, "CREATE TABLE IF NOT EXISTS gavel_migrations (version INTEGER PRIMARY KEY)"); err != nil {
			return fmt.Errorf("create the tables: %w", err)
		}
		version, err := schemaVersion(ctx, tx)
		for ; err == nil && version < len(names); version++ {
			err = d.apply(ctx, tx, names[version], version+1)
		}
		return err
	})
}

func (d *Destination) apply(ctx context.Context, tx *sql.Tx, name string, version int) error {
	script, err := migrations.ReadFile(name)
	if err != nil {
		return err
	}
	if _, err := tx.ExecContext(ctx, d.dialect.types.Replace(string(script))); err != nil {
		return fmt.Errorf("create the tables (gavel needs a database or schema without other tables of the same names): %w", err)
	}
	_, err = tx.ExecContext(ctx, "INSERT INTO gavel_migrations (version) VALUES ($1)", version)
	return err
}

// hasVersion reports whether the tables are known to have at least that version.
func (d *Destination) hasVersion(ctx context.Context, want int) bool {
	var version int
	err := d.transact(ctx, (*sql.Tx).Rollback, func(tx *sql.Tx) (err error) {
		version, err = schemaVersion(ctx, tx)
		return err
	})
	return err == nil && version >= want
}

func schemaVersion(ctx context.Context, tx *sql.Tx) (version int, err error) {
	err = tx.QueryRowContext(ctx, "SELECT COALESCE(MAX(version), 0) FROM gavel_migrations").Scan(&version)
	return version, err
}
