package publishtest

import (
	"database/sql"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	_ "modernc.org/sqlite" // the driver "sqlite"

	"github.com/gavel/gavel/internal/broker/natstest"
)

// Folder returns an empty folder, and a function that starts or ends an outage. Use that once, after a decision of the pipeline is written.
func Folder(t testing.TB, pipeline string) (path string, setDown func(bool)) {
	t.Helper()
	path = t.TempDir()
	// A file in place of the pipeline's folder makes writes fail, even for root.
	blocker := filepath.Join(path, pipeline)
	return path, func(down bool) {
		if down {
			must(t, os.Rename(blocker, filepath.Join(path, "earlier")))
			must(t, os.WriteFile(blocker, nil, 0o600))
		} else {
			must(t, os.Remove(blocker))
		}
	}
}

// SQLite returns an empty database's URL, a connection to it, and a function that starts or ends an outage once the tables exist.
func SQLite(t testing.TB) (address string, db *sql.DB, setDown func(bool)) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "decisions.db")
	db = natstest.Must(sql.Open("sqlite", path+"?_pragma=busy_timeout(60000)"))(t)
	t.Cleanup(func() { _ = db.Close() })
	return "sqlite:" + path, db, func(down bool) {
		statement := "ALTER TABLE away RENAME TO findings"
		if down {
			statement = "ALTER TABLE findings RENAME TO away"
		}
		natstest.Must(db.ExecContext(t.Context(), statement))(t)
	}
}

// Files returns the content of each file under a folder, by its path there.
func Files(t testing.TB, folder string) map[string]string {
	t.Helper()
	files := map[string]string{}
	root := os.DirFS(folder)
	must(t, fs.WalkDir(root, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		body, err := fs.ReadFile(root, path)
		files[path] = string(body)
		return err
	}))
	return files
}

// ReviewsInFiles returns the review of each decision in an archive, which must have its Markdown beside it.
func ReviewsInFiles(t testing.TB, files map[string]string) (reviews []string) {
	t.Helper()
	for name, body := range files {
		if stem, ok := strings.CutSuffix(name, ".decision.json"); ok {
			var decision struct{ Review string }
			must(t, json.Unmarshal([]byte(body), &decision))
			reviews = append(reviews, decision.Review)
			if files[stem+".decision.md"] == "" {
				t.Errorf("%s has no Markdown beside it", name)
			}
		}
	}
	return reviews
}

// ReviewsInTable returns the review of each row in the table decisions.
func ReviewsInTable(t testing.TB, db *sql.DB) (reviews []string) {
	t.Helper()
	rows := natstest.Must(db.QueryContext(t.Context(), "SELECT review FROM decisions"))(t)
	defer rows.Close()
	for rows.Next() {
		var review string
		must(t, rows.Scan(&review))
		reviews = append(reviews, review)
	}
	must(t, rows.Err())
	return reviews
}
