package sql

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/publish"
)

const (
	decisionColumns = `decisions (id, pipeline, review, title, policy, policy_version, outcome, gate, reason, "trigger",
		missing, degraded, truncated, evidence_digest, opened_at, decided_at, data)`
	verdictColumns  = `verdicts (decision_id, seat, pipeline, review, judge, status, verdict, summary, score, model, prompt_version, heard_at)`
	findingColumns  = `findings (decision_id, rank, pipeline, review, finding_id, title, theme, priority, must_fix, path, line, judges, sources)`
	overrideColumns = `overrides (id, decision_id, pipeline, review, gate, decided_gate, overridden_by, reason, sequence, overridden_at)`
)

// row is the values of a table's columns, in order.
type row []any

// store writes or deletes the rows that a message stands for.
func store(ctx context.Context, tx *sql.Tx, message publish.Message) error {
	switch data := message.Data.(type) {
	case *events.Decision:
		return insertDecision(ctx, tx, message.Event, data)
	case *events.Overridden:
		_, err := insertRows(ctx, tx, overrideColumns, "ON CONFLICT (id) DO NOTHING", []row{{
			text(message.Event.ID), text(data.Decision), text(data.Pipeline), text(data.Review), text(data.Gate), text(data.DecidedGate),
			text(data.By), text(data.Reason), int64(data.Sequence), instant(data.At),
		}})
		return err
	case *events.Erased:
		return deleteRows(ctx, tx, data)
	}
	return &publish.Failure{Reason: "a database takes only decisions and overrides, and this is a " + message.Event.Type, Permanent: true}
}

// insertDecision uses the event's id as the key. A repeated delivery has the same event id, so it adds nothing. A
// review id that is reused after retention has a new one.
func insertDecision(ctx context.Context, tx *sql.Tx, event events.Event, d *events.Decision) error {
	id := text(event.ID)
	data, err := document(jsontext.Value(event.Data))
	if err != nil {
		return err
	}
	added, err := insertRows(ctx, tx, decisionColumns, "ON CONFLICT (id) DO NOTHING", []row{{
		id, text(d.Pipeline), text(d.Review), text(d.Title), text(d.Policy), d.PolicyVersion, text(d.Outcome), text(d.Gate), text(d.Reason),
		text(d.Trigger), d.Missing, d.Degraded, d.Truncated, text(d.EvidenceDigest), instant(d.OpenedAt), instant(d.DecidedAt), data,
	}})
	if err != nil || added == 0 {
		return err
	}
	if _, err := insertRows(ctx, tx, verdictColumns, "", verdictRows(id, d)); err != nil {
		return err
	}
	findings, err := findingRows(id, d)
	if err == nil {
		_, err = insertRows(ctx, tx, findingColumns, "", findings)
	}
	return err
}

// deleteRows removes a review's decisions and overrides. Its verdicts and findings go with the decisions.
func deleteRows(ctx context.Context, tx *sql.Tx, erased *events.Erased) error {
	const insufficientPrivilege = "42501"
	for _, statement := range []string{
		"DELETE FROM overrides WHERE pipeline = $1 AND review = $2",
		"DELETE FROM decisions WHERE pipeline = $1 AND review = $2",
	} {
		_, err := tx.ExecContext(ctx, statement, text(erased.Pipeline), text(erased.Review))
		// A role may have only SELECT and INSERT. That must not hold up the decisions that follow.
		if failure, ok := errors.AsType[*pgconn.PgError](err); ok && failure.Code == insufficientPrivilege {
			return &publish.Failure{Reason: "an erasure needs DELETE on the tables decisions and overrides; grant it, and retry", Permanent: true}
		}
		if err != nil {
			return fmt.Errorf("delete the rows of an erased review: %w", err)
		}
	}
	return nil
}

func verdictRows(id string, d *events.Decision) []row {
	rows := make([]row, len(d.Judges))
	for i, j := range d.Judges {
		rows[i] = row{
			id, i + 1, text(d.Pipeline), text(d.Review), text(j.Judge), text(j.Status), optional(j.Verdict), optional(j.Summary),
			j.Score, optional(j.Model), optional(j.PromptVersion), instant(j.HeardAt),
		}
	}
	return rows
}

func findingRows(id string, d *events.Decision) ([]row, error) {
	rows := make([]row, len(d.Findings))
	for i, f := range d.Findings {
		judges, err := document(f.Judges)
		if err != nil {
			return nil, err
		}
		sources, err := document(f.Sources)
		if err != nil {
			return nil, err
		}
		rows[i] = row{
			id, i + 1, text(d.Pipeline), text(d.Review), text(f.ID), text(f.Title), optional(f.Theme), optional(f.Priority), f.MustFix,
			optional(f.Path), sql.NullInt64{Int64: int64(f.Line), Valid: f.Line != 0}, judges, sources,
		}
	}
	return rows, nil
}

// insertRows says how many of the rows it added.
func insertRows(ctx context.Context, tx *sql.Tx, columns, onConflict string, rows []row) (added int64, err error) {
	const perStatement = 50
	for chunk := range slices.Chunk(rows, perStatement) {
		var tuples []string
		var values []any
		for _, r := range chunk {
			marks := make([]string, len(r))
			for i := range r {
				marks[i] = fmt.Sprintf("$%d", len(values)+i+1)
			}
			tuples = append(tuples, "("+strings.Join(marks, ",")+")")
			values = append(values, r...)
		}
		statement := "INSERT INTO " + columns + " VALUES " + strings.Join(tuples, ",") + " " + onConflict
		result, err := tx.ExecContext(ctx, statement, values...)
		if err != nil {
			return added, err
		}
		count, err := result.RowsAffected()
		if err != nil {
			return added, err
		}
		added += count
	}
	return added, nil
}

// text replaces NUL, which PostgreSQL refuses and at which SQLite's functions stop reading.
func text[T ~string](value T) string {
	return strings.ToValidUTF8(strings.ReplaceAll(string(value), "\x00", "\ufffd"), "\ufffd")
}

func optional[T ~string](value T) sql.NullString {
	return sql.NullString{String: text(value), Valid: value != ""}
}

// instant has a fixed width, so that SQLite sorts it as text.
func instant(at time.Time) sql.NullString {
	return sql.NullString{String: at.UTC().Format("2006-01-02T15:04:05.000000Z"), Valid: !at.IsZero()}
}

// An escaped backslash is matched first, so that the text \\u0000 stays as it is.
var withoutNUL = strings.NewReplacer(`\\`, `\\`, `\u0000`, `\ufffd`)

// document is JSON that jsonb takes: without NUL, and without half a surrogate pair.
func document(value any) (string, error) {
	encoded, err := json.Marshal(value, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	if err != nil {
		return "", &publish.Failure{Reason: err.Error(), Permanent: true}
	}
	return withoutNUL.Replace(string(encoded)), nil
}
