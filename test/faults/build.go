//go:build unix

package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// tools are the paths of the binaries, and the embedded server's --sync.
type tools struct{ gavel, server, sync string }

// patch removes a safeguard from a copy of one source file, to show that the checks notice. The product has no switch for that.
type patch struct{ file, old, new string }

var patches = map[string]patch{
	"create-once": {"consumer/emit.go", `msg.Header.Set(jetstream.ExpectedLastSubjSeqHeader, "0")`, `msg.Header.Set(jetstream.MsgIDHeader, output.ID)`},
	// With this patch only a tick ends the wait, so a verdict stored after the deadline but before the tick wrongly counts.
	"deadline": {"aggregate/step.go", `s.in.Time.Before(r.due) {`, `s.in.Time.Before(r.due) || s.in.tick == nil {`},
}

func build(ctx context.Context, dir, gavel, without string) (tools, error) {
	t := tools{gavel: gavel, server: filepath.Join(dir, "nats-server"), sync: "always"}
	if without == "fsync" {
		t.sync = "interval"
		without = ""
	}
	if _, err := os.Stat("deploy/nats/cluster.conf"); err != nil {
		return t, fmt.Errorf("run this from the repository's root: %w", err)
	}
	if err := goBuild(ctx, "-o", t.server, "github.com/nats-io/nats-server/v2"); err != nil || gavel != "" && without == "" {
		return t, err
	}
	t.gavel = filepath.Join(dir, "gavel")
	overlay, err := writeOverlay(dir, without)
	if err != nil {
		return t, err
	}
	return t, goBuild(ctx, "-o", t.gavel, "-overlay", overlay, "./cmd/gavel")
}

func goBuild(ctx context.Context, args ...string) error {
	return command(ctx, "go", append([]string{"build", "-ldflags=-w"}, args...)...)
}

func writeOverlay(dir, without string) (string, error) {
	replace := map[string]string{}
	if without != "" {
		p, ok := patches[without]
		if !ok {
			return "", errors.New("-without takes create-once, deadline or fsync")
		}
		source, err := p.apply(".")
		if err != nil {
			return "", err
		}
		replace[p.file] = filepath.Join(dir, "patched.go")
		if err := os.WriteFile(replace[p.file], []byte(source), 0o600); err != nil {
			return "", err
		}
	}
	path := filepath.Join(dir, "overlay.json")
	body, err := json.Marshal(struct{ Replace map[string]string }{replace})
	return path, errors.Join(err, os.WriteFile(path, body, 0o600))
}

func (p patch) apply(root string) (string, error) {
	source, err := os.ReadFile(filepath.Join(root, p.file))
	if err == nil && strings.Count(string(source), p.old) != 1 {
		err = fmt.Errorf("%s no longer has %q exactly once; bring the patch up to date", p.file, p.old)
	}
	return strings.Replace(string(source), p.old, p.new, 1), err
}
