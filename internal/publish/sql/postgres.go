package sql

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// postgres connects database/sql to pgconn, which is the protocol layer of pgx. The driver that pgx itself has
// brings codecs for every PostgreSQL type, which are 4% of gavel's build. gavel sends only text, numbers and booleans.
//
// It names no statement, because a pooler such as PgBouncer may run each transaction on another connection.
type postgres struct{ config *pgconn.Config }

func (postgres) Driver() driver.Driver { return nil }

func (p postgres) Connect(ctx context.Context) (driver.Conn, error) {
	server, err := pgconn.ConnectConfig(ctx, p.config)
	return connection{server: server}, err
}

type connection struct {
	// Conn is nil. Its Prepare and Begin are never called, because the methods below replace them.
	driver.Conn
	server *pgconn.PgConn
}

func (c connection) BeginTx(ctx context.Context, _ driver.TxOptions) (driver.Tx, error) {
	err := c.server.Exec(ctx, "BEGIN").Close()
	if err != nil && ctx.Err() == nil && c.server.IsClosed() {
		// The server has closed an idle connection. This makes database/sql try a new one.
		err = fmt.Errorf("%w: %w", driver.ErrBadConn, err)
	}
	return transaction{ctx, c.server}, err
}

// ExecContext takes several statements at once only if they have no arguments.
func (c connection) ExecContext(ctx context.Context, statement string, args []driver.NamedValue) (driver.Result, error) {
	if len(args) == 0 {
		return driver.ResultNoRows, c.server.Exec(ctx, statement).Close()
	}
	result := c.run(ctx, statement, args)
	return driver.RowsAffected(result.CommandTag.RowsAffected()), result.Err
}

func (c connection) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	result := c.run(ctx, query, args)
	return textRows{result}, result.Err
}

// run sends each argument as text, which the server reads as the type of its column.
func (c connection) run(ctx context.Context, statement string, args []driver.NamedValue) *pgconn.Result {
	texts := make([][]byte, len(args))
	for i, arg := range args {
		if arg.Value != nil {
			texts[i] = fmt.Append([]byte{}, arg.Value) // A nil slice would be NULL.
		}
	}
	return c.server.ExecParams(ctx, statement, texts, nil, nil, nil).Read()
}

// IsValid keeps a connection from being used again if it is broken, or is still in a transaction.
func (c connection) IsValid() bool { return !c.server.IsClosed() && c.server.TxStatus() == 'I' }

func (c connection) Close() error {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	return c.server.Close(ctx)
}

type transaction struct {
	ctx    context.Context
	server *pgconn.PgConn
}

func (t transaction) Commit() error {
	// After a failed statement, the server answers COMMIT with a rollback and no error.
	if t.server.TxStatus() != 'T' {
		return errors.New("the transaction has failed, so it cannot be committed")
	}
	return t.server.Exec(t.ctx, "COMMIT").Close()
}

func (t transaction) Rollback() error { return t.server.Exec(t.ctx, "ROLLBACK").Close() }

type textRows struct{ *pgconn.Result }

func (r textRows) Columns() []string { return make([]string, len(r.FieldDescriptions)) }
func (textRows) Close() error        { return nil }

func (r textRows) Next(values []driver.Value) error {
	if len(r.Rows) == 0 {
		return io.EOF
	}
	for i, text := range r.Rows[0] {
		values[i] = text
	}
	r.Rows = r.Rows[1:]
	return nil
}
