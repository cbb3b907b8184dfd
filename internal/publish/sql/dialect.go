package sql

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"modernc.org/sqlite"
	sqlitecodes "modernc.org/sqlite/lib"

	"github.com/gavel/gavel/internal/publish"
)

// dialect is all that differs between the databases.
type dialect struct {
	// types turns the migrations' PostgreSQL types into the database's own.
	types *strings.Replacer
	// prepare runs before the first connection.
	prepare func() error
	// searchPath, if not empty, is set for each transaction.
	searchPath string
	// lock, if not empty, is a statement that keeps two processes from migrating at once.
	lock string
	// confirm, if not nil, runs after a write and checks that it went to the right database file.
	confirm func() error
	// afterErasure, if not nil, clears what deleted rows have left in the database's files.
	afterErasure func(context.Context) error
	// refusesData reports whether an error is about the rows, and not about the database.
	refusesData func(error) bool
}

func newSQLite(address string) (*Destination, error) {
	path, err := publish.LocalPath(address)
	if err != nil {
		return nil, fmt.Errorf("url %w", err)
	}
	// WAL lets people query while gavel writes. An immediate transaction is its own lock.
	source := url.URL{
		Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"),
		RawQuery: "_txlock=immediate&_pragma=busy_timeout(5000)&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)&_pragma=foreign_keys(1)&_pragma=secure_delete(1)",
	}
	db, err := sql.Open("sqlite", source.String())
	if err != nil {
		return nil, err
	}
	return &Destination{db: db, dialect: dialect{
		types:   strings.NewReplacer("TIMESTAMPTZ", "TEXT", "JSONB", "TEXT"),
		prepare: func() error { return os.MkdirAll(filepath.Dir(path), 0o750) },
		confirm: sameFile(db, path),
		afterErasure: func(ctx context.Context) error {
			// The write-ahead log still has the old pages, so empty it. A long query may delay that until a later checkpoint.
			_, err := db.ExecContext(ctx, "PRAGMA wal_checkpoint(TRUNCATE)")
			return err
		},
		refusesData: func(err error) bool {
			const primaryCode = 0xff
			failure, ok := errors.AsType[*sqlite.Error](err)
			return ok && (failure.Code()&primaryCode == sqlitecodes.SQLITE_CONSTRAINT || failure.Code() == sqlitecodes.SQLITE_TOOBIG)
		},
	}}, nil
}

// sameFile returns a check that fails if the database file was deleted or replaced, and then makes the next write
// reopen the path. SQLite itself would go on writing to the old file with no error.
func sameFile(db *sql.DB, path string) func() error {
	var known os.FileInfo
	return func() error {
		now, err := os.Stat(path)
		if err == nil && (known == nil || os.SameFile(known, now)) {
			known = now
			return nil
		}
		known = nil
		db.SetMaxIdleConns(0) // closes them
		db.SetMaxIdleConns(1)
		return fmt.Errorf("%s was deleted or replaced, and will be opened again", path)
	}
}

func newPostgres(address string) (*Destination, error) {
	config, err := pgconn.ParseConfig(address)
	if err != nil {
		// The driver's error quotes the URL, and cannot find the password in a broken one.
		return nil, errors.New("url is not a PostgreSQL URL that can be used; write postgres://user:password@host/database, percent-encode the password, and check sslmode and the files that it names")
	}
	// PgBouncer refuses search_path when a client connects, so it is set in each transaction. The other three
	// are options of pgx's own driver, which the server would refuse.
	searchPath := config.RuntimeParams["search_path"]
	for _, name := range []string{"search_path", "default_query_exec_mode", "statement_cache_capacity", "description_cache_capacity"} {
		delete(config.RuntimeParams, name)
	}
	// Without this, a database in another encoding would take gavel's UTF-8 for its own.
	config.RuntimeParams["client_encoding"] = "UTF8"
	return &Destination{db: sql.OpenDB(postgres{config}), secrets: publish.Secrets{address, config.Password}, dialect: dialect{
		types:      strings.NewReplacer(),
		prepare:    func() error { return nil },
		searchPath: searchPath,
		lock:       "SELECT pg_advisory_xact_lock(hashtext('gavel_migrations'))",
		refusesData: func(err error) bool {
			// The classes are data exception, constraint violation and program limit exceeded.
			failure, ok := errors.AsType[*pgconn.PgError](err)
			return ok && (strings.HasPrefix(failure.Code, "22") || strings.HasPrefix(failure.Code, "23") || strings.HasPrefix(failure.Code, "54"))
		},
	}}, nil
}
