package inprocess_test

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/broker/embedded"
	"github.com/gavel/gavel/internal/workflow/inprocess"
)

func options(dir string, settings events.Settings) inprocess.Options {
	return inprocess.Options{Options: embedded.Options{Dir: dir}, Pipelines: map[string]aggregate.Pipeline{"p": {Settings: settings}}}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestARestartKeepsAnAcceptedRejection(t *testing.T) {
	o := options(t.TempDir(), events.Settings{Judges: []string{"a", "b"}})
	starting, cancel := context.WithCancel(t.Context())
	first, err := inprocess.Start(starting, o)
	cancel() // the service must outlive the context that it started with
	must(t, err)
	must(t, first.Client.Submit(t.Context(), "p", "r", events.Verdict{Judge: "a", Verdict: "reject"}))
	must(t, first.Close())
	must(t, first.Close())

	second, err := inprocess.Start(t.Context(), o)
	must(t, err)
	defer func() { must(t, second.Close()) }()
	must(t, second.Client.Submit(t.Context(), "p", "r", events.Verdict{Judge: "b", Verdict: "approve"}))
	d, err := second.Client.Wait(t.Context(), "p", "r")
	must(t, err)
	if d.Gate != events.GateFail || d.Missing != 0 {
		t.Errorf("got %+v", d)
	}
}

func TestAFailedStartFreesTheFolder(t *testing.T) {
	dir := t.TempDir()
	if service, err := inprocess.Start(t.Context(), options(dir, events.Settings{Policy: "jury"})); err == nil {
		must(t, service.Close())
		t.Fatal("the service started with an unknown policy")
	}
	service, err := inprocess.Start(t.Context(), options(dir, events.Settings{}))
	must(t, err)
	must(t, service.Close())
}

func TestOnlyATemporaryStoreIsRemoved(t *testing.T) {
	parent := t.TempDir()
	t.Setenv("TMPDIR", parent)
	for _, dir := range []string{"", filepath.Join(parent, "kept")} {
		service, err := inprocess.Start(t.Context(), options(dir, events.Settings{}))
		must(t, err)
		must(t, service.Close())
	}
	if left, err := os.ReadDir(parent); len(left) != 1 || left[0].Name() != "kept" {
		t.Errorf("the folder has %v, %v", left, err)
	}
}
