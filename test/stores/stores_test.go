package main

import (
	"archive/zip"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/aggregate/builtin"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/audit"
	"github.com/gavel/gavel/internal/broker/embedded"
	"github.com/gavel/gavel/internal/broker/natstest"
	"github.com/gavel/gavel/internal/workflow/inprocess"
)

// If a test here fails, fix the release. Users have stores like these, so the files must not be written again.

// open starts today's service on a copy of a stored data folder.
func open(t *testing.T, path string) *inprocess.Service {
	archive, dir := natstest.Must(zip.OpenReader(path))(t), t.TempDir()
	defer archive.Close()
	natstest.Must(0, os.CopyFS(dir, archive))(t)
	return start(t, dir)
}

func start(t *testing.T, dir string) *inprocess.Service {
	s := natstest.Must(inprocess.Start(t.Context(), inprocess.Options{Options: embedded.Options{Dir: dir}, Pipelines: pipelines}))(t)
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func deleteBucket(t *testing.T, s *inprocess.Service) {
	natstest.Must(0, natstest.Must(jetstream.New(s.Conn))(t).DeleteKeyValue(t.Context(), "gavel_reviews"))(t)
}

// released replays a release's bundle, which must be the same word for word, and returns its decisions.
func released(t *testing.T, name string) map[string]*events.Decision {
	file := natstest.Must(os.Open(name + ".jsonl.gz"))(t)
	defer file.Close()
	bundle := natstest.Must(audit.OpenBundle(file))(t)
	defer bundle.Close()
	decisions := map[string]*events.Decision{}
	summary := natstest.Must(audit.Replay(t.Context(), bundle, audit.Options{
		Engine:   aggregate.New(builtin.Policies()...),
		Decision: func(d *events.Decision) { decisions[d.Review] = d },
		Problem:  func(p audit.Problem) { t.Errorf("%+v", p) },
	}))(t)
	if summary.Same < 25 || summary.Reworded+summary.Open+summary.Pending != 0 || summary.Overrides != 1 || summary.Dismissals != 4 || summary.Batches != 2 {
		t.Errorf("the bundle replays as %+v", summary)
	}
	return decisions
}

// text leaves out the time of the decision, which for an unfinished review is when its store was next opened.
func text(d *events.Decision) string {
	timeless := *d
	timeless.DecidedAt = time.Time{}
	event, _ := events.New("test", "1", d.Review, &timeless)
	return string(event.Data)
}

func TestAStoreGivesWhatItsOwnReleaseDecided(t *testing.T) {
	bundles := natstest.Must(filepath.Glob("testdata/*.jsonl.gz"))(t)
	if len(bundles) == 0 {
		t.Fatal("there are no stores")
	}
	for _, path := range bundles {
		name := strings.TrimSuffix(path, ".jsonl.gz")
		t.Run(filepath.Base(name), func(t *testing.T) {
			want, s := released(t, name), open(t, name+".zip")
			checkDecisions(t, s, want)
			// The log alone must give the same again.
			deleteBucket(t, s)
			checkDecisions(t, s, want)
		})
	}
}

func checkDecisions(t *testing.T, s *inprocess.Service, want map[string]*events.Decision) {
	ctx := natstest.Context(t)
	natstest.Must(0, awaitUnfinished(ctx, s.Client))(t)
	for review, d := range want {
		if got := text(natstest.Must(s.Client.WaitStanding(ctx, pipe, review))(t).Decision); got != text(d) {
			t.Errorf("%s is stored as\n%s\nwant\n%s", review, got, text(d))
		}
		// This also holds the finding ids that show prints to the stored ones, which dismiss accepts.
		natstest.Eventually(t, func() error {
			shown, err := s.Reader.Show(ctx, pipe, review)
			if err == nil && (shown.Decision == nil || text(shown.Decision) != text(d)) {
				err = fmt.Errorf("%s is shown as %+v\nwant %s", review, shown.Decision, text(d))
			}
			return err
		})
	}
	if replay := natstest.Must(audit.Service(ctx, s.Conn, "", audit.Options{Engine: s.Engine}))(t); replay.Same != len(want) || replay.Problems+replay.Reworded != 0 {
		t.Errorf("replay finds %+v", replay)
	}
}
