package sql_test

import (
	dbsql "database/sql"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/gavel/gavel/internal/publish"
	"github.com/gavel/gavel/internal/publish/publishtest"
	"github.com/gavel/gavel/internal/publish/sql"
)

// database is an empty database, and a user's own connection to it.
type database struct {
	*testing.T
	url string
	db  *dbsql.DB
}

func inEach(t *testing.T, test func(database)) {
	t.Run("sqlite", func(t *testing.T) {
		address, db, _ := publishtest.SQLite(t)
		test(database{t, address, db})
	})
	t.Run("postgres", func(t *testing.T) {
		address, db := publishtest.Postgres(t)
		test(database{t, address.String(), db})
	})
	t.Run("pgbouncer", func(t *testing.T) {
		address, db := publishtest.PgBouncer(t)
		test(database{t, address.String(), db})
	})
}

func (d database) deliver(messages ...publish.Message) error {
	destination, err := sql.New(d.url)
	if err != nil {
		return err
	}
	defer destination.Close()
	return destination.Deliver(d.Context(), messages)
}

func (d database) must(err error) {
	if d.Helper(); err != nil {
		d.Fatal(err)
	}
}

func (d database) exec(statement string) {
	_, err := d.db.ExecContext(d.Context(), statement)
	d.must(err)
}

func (d database) want(query, want string) {
	d.Helper()
	var got string
	d.must(d.db.QueryRowContext(d.Context(), query).Scan(&got))
	if got != want {
		d.Errorf("%s\ngot %q, want %q", query, got, want)
	}
}

func TestTablesHoldTheDecision(t *testing.T) {
	inEach(t, func(d database) {
		d.must(d.deliver(publishtest.Sample(t, "panel", "")[0], publishtest.Sample(t, "degraded", "\x00")[0]))
		d.want(`SELECT outcome || ' ' || gate || ' ' || "trigger" || ' ' || title FROM decisions WHERE NOT degraded`, "needs_revision fail all Password reset by email")
		d.want(`SELECT data ->> 'title' FROM decisions WHERE degraded AND missing = 2 AND decided_at > '2026-03-02T09:35:00Z'`, "Cache sessions at the edge\ufffd")
		d.want(`SELECT judge || ' ' || model FROM verdicts WHERE verdict = 'reject' AND seat = 4`, "Skeptic model-a")
		d.want(`SELECT judge FROM verdicts WHERE status = 'missing' AND verdict IS NULL AND heard_at IS NULL`, "Skeptic")
		d.want(`SELECT path || ':' || line || ' ' || (judges ->> 1) FROM findings f JOIN decisions d ON d.id = decision_id WHERE must_fix AND rank = 2 AND d.gate = 'fail'`, "auth/reset.go:40 Skeptic")
	})
}

func TestProcessesMayMigrateAndWriteAtOnce(t *testing.T) {
	inEach(t, func(d database) {
		message := publishtest.Decision(t, "ci", "r")
		var writers errgroup.Group
		for range 4 {
			writers.Go(func() error {
				// SQLite may say that it is busy, which the runner retries.
				if err := d.deliver(message); err == nil || !strings.Contains(err.Error(), "SQLITE_BUSY") {
					return err
				}
				return nil
			})
		}
		d.must(writers.Wait())
		d.must(d.deliver(message))
		d.want(`SELECT (SELECT COUNT(*) FROM decisions) || ' ' || (SELECT COUNT(*) FROM verdicts) || ' ' || (SELECT COUNT(*) FROM findings)`, "1 5 3")
	})
}

func TestRefusedRowsArePermanentAndLeaveNothing(t *testing.T) {
	inEach(t, func(d database) {
		d.must(d.deliver(publishtest.Decision(t, "ci", "first")))
		d.exec(`ALTER TABLE findings ADD COLUMN ours INTEGER CHECK (review <> 'unwanted')`)
		if err := d.deliver(publishtest.Decision(t, "ci", "unwanted")); err == nil || !publish.Classify(err).Permanent {
			d.Errorf("got %v; want a permanent failure", err)
		}
		d.want(`SELECT COUNT(*) FROM decisions`, "1")
	})
}

// An index of the user's own must not turn a decision into one that was "already there".
func TestOnlyARepeatIsPassedOver(t *testing.T) {
	inEach(t, func(d database) {
		d.must(d.deliver(publishtest.Decision(t, "ci", "first")))
		d.exec(`CREATE UNIQUE INDEX ours ON decisions (title)`)
		if err := d.deliver(publishtest.Decision(t, "ci", "second")); err == nil {
			d.Error("the decision was dropped without a word")
		}
	})
}

func TestSomeoneElsesTableIsLeftAlone(t *testing.T) {
	inEach(t, func(d database) {
		d.exec(`CREATE TABLE findings AS SELECT 'theirs' AS note`)
		err := d.deliver(publishtest.Decision(t, "ci", "r"))
		if err == nil || publish.Classify(err).Permanent || !strings.Contains(err.Error(), "same names") {
			d.Errorf("got %v; want a failure that is retried and names the cause", err)
		}
		d.want(`SELECT note FROM findings`, "theirs")
	})
}

func TestAFileThatWasDeletedIsNotWrittenTo(t *testing.T) {
	d, folder := database{T: t}, filepath.Join(t.TempDir(), "db")
	path, sample := filepath.Join(folder, "decisions.db"), publishtest.Sample(t, "vote", "")[0]
	destination, err := sql.New("sqlite:" + path)
	d.must(err)
	defer destination.Close()
	d.must(destination.Deliver(t.Context(), []publish.Message{sample}))
	if err := os.RemoveAll(folder); err != nil {
		t.Skip("this system keeps a file that is open:", err)
	}
	next := []publish.Message{publishtest.Copy(t, sample, "p", "next")}
	if err := destination.Deliver(t.Context(), next); err == nil || publish.Classify(err).Permanent {
		t.Fatalf("a write to the deleted file gave %v", err)
	}
	d.must(destination.Deliver(t.Context(), next))
	d.db, err = dbsql.Open("sqlite", path)
	d.must(err)
	defer d.db.Close()
	if got := publishtest.ReviewsInTable(t, d.db); len(got) != 1 || got[0] != "next" {
		t.Errorf("the new file has %q", got)
	}
}

func TestAPooledConnectionIsLeftAsItWas(t *testing.T) {
	address, db := publishtest.PgBouncer(t)
	d := database{t, address.String(), db}
	d.must(d.deliver(publishtest.Decision(t, "ci", "r")))
	d.want(`SELECT review FROM decisions`, "r")
	address.RawQuery = "sslmode=disable&default_query_exec_mode=simple_protocol"
	next, err := dbsql.Open("pgx", address.String())
	d.must(err)
	defer next.Close()
	d.db = next
	d.want(`SELECT current_schema() || ' ' || COUNT(*) FROM pg_prepared_statements`, "public 0")
}
