package sql_test

import (
	"context"
	dbsql "database/sql"
	"strings"
	"testing"
	"time"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/publish"
	"github.com/gavel/gavel/internal/publish/publishtest"
	"github.com/gavel/gavel/internal/publish/sql"
)

// openPostgres returns a destination whose connections can be found by their application name, which is the schema's.
func openPostgres(t *testing.T, options string) (database, *sql.Destination) {
	address, db := publishtest.Postgres(t)
	address.RawQuery += "&application_name=" + address.Query().Get("search_path") + options
	d := database{t, address.String(), db}
	destination, err := sql.New(d.url)
	d.must(err)
	t.Cleanup(func() { _ = destination.Close() })
	return d, destination
}

func decisionOn(t *testing.T, review string) []publish.Message {
	return []publish.Message{publishtest.Decision(t, "ci", review)}
}

func TestValuesArriveAsTheyWere(t *testing.T) {
	inEach(t, func(d database) {
		message := publishtest.Decision(d.T, "ci", "r")
		decision := message.Data.(*events.Decision)
		decision.Title = `'); DROP TABLE verdicts; -- \x $1 é`
		decision.Reason = ""
		decision.Judges[0].Score = new(0.30000000000000004)
		decision.Judges[1].Score = new(-1e21)
		decision.Findings[0].Line = 1 << 30
		d.must(d.deliver(message))
		d.want(`SELECT title || '|' || reason FROM decisions`, decision.Title+"|")
		d.want(`SELECT seat FROM verdicts WHERE score = 0.30000000000000004`, "1")
		d.want(`SELECT seat FROM verdicts WHERE score = -1e21`, "2")
		d.want(`SELECT COUNT(*) FROM verdicts WHERE score IS NULL`, "3")
		d.want(`SELECT line FROM findings WHERE rank = 1`, "1073741824")
	})
}

func TestTextIsConvertedToTheDatabasesEncoding(t *testing.T) {
	address, db := publishtest.Postgres(t)
	d, name := database{T: t, db: db}, address.Query().Get("search_path")
	d.exec("CREATE DATABASE " + name + " ENCODING 'LATIN1' TEMPLATE template0")
	address.Path = name
	address.RawQuery = "sslmode=disable"
	d.url = address.String()
	d.must(d.deliver(publishtest.Decision(t, "ci", "café")))
	var err error
	d.db, err = dbsql.Open("pgx", d.url+"&client_encoding=UTF8")
	d.must(err)
	defer d.db.Close()
	d.want(`SELECT review || ' ' || length(review) FROM decisions`, "café 4")
}

func TestAURLMayHaveTheOptionsOfPgx(t *testing.T) {
	d, destination := openPostgres(t, "&default_query_exec_mode=simple_protocol&statement_cache_capacity=0&description_cache_capacity=0")
	d.must(destination.Deliver(t.Context(), decisionOn(t, "r")))
	d.want(`SELECT review FROM decisions`, "r")
}

func TestAConnectionThatTheServerClosedIsReplaced(t *testing.T) {
	d, destination := openPostgres(t, "")
	d.must(destination.Deliver(t.Context(), decisionOn(t, "before")))
	d.want(`SELECT bool_and(pg_terminate_backend(pid, 30000)) FROM pg_stat_activity WHERE application_name = current_schema()`, "true")
	d.must(destination.Deliver(t.Context(), decisionOn(t, "after")))
	d.want(`SELECT string_agg(review, ' ' ORDER BY review) FROM decisions`, "after before")
}

func TestAnInterruptedDeliveryLeavesNothingForTheNextToCommit(t *testing.T) {
	d, destination := openPostgres(t, "")
	d.must(destination.Deliver(t.Context(), decisionOn(t, "before")))
	// The lock stops the delivery after it has written the decision's own row.
	lock, err := d.db.BeginTx(t.Context(), nil)
	d.must(err)
	_, err = lock.ExecContext(t.Context(), "LOCK TABLE findings")
	d.must(err)
	short, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	if err := destination.Deliver(short, decisionOn(t, "interrupted")); err == nil || publish.Classify(err).Permanent {
		t.Errorf("got %v; want a failure that is retried", err)
	}
	d.must(lock.Rollback())
	d.must(destination.Deliver(t.Context(), decisionOn(t, "after")))
	d.want(`SELECT string_agg(review, ' ' ORDER BY review) FROM decisions`, "after before")
}

func TestAWrongPasswordIsRetriedAndNotShown(t *testing.T) {
	_, destination := openPostgres(t, "&password=not-the-password")
	err := destination.Deliver(t.Context(), decisionOn(t, "r"))
	if err == nil || publish.Classify(err).Permanent || !strings.Contains(err.Error(), "authentication failed") || strings.Contains(err.Error(), "not-the") {
		t.Errorf("got %v", err)
	}
}
