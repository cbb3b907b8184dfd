// Package upgrade runs a build of the first release beside this version's workers.
package upgrade

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// releasedCommit is the first release.
const releasedCommit = "d7149d3"

// released returns the binary that GAVEL_RELEASED names, or else builds one from the repository's history.
func released(t *testing.T) string {
	if path := os.Getenv("GAVEL_RELEASED"); path != "" {
		return path
	}
	dir := t.TempDir()
	archive := filepath.Join(dir, "source.tar")
	err := cmp.Or(
		run("../..", "git", "archive", "--output", archive, releasedCommit),
		run(dir, "tar", "-xf", archive),
		run(dir, "go", "build", "-buildvcs=false", "-o", "gavel", "./cmd/gavel"),
	)
	if err != nil {
		stop := t.Skipf
		if os.Getenv("CI") == "true" {
			stop = t.Fatalf
		}
		stop("cannot build commit %s; fetch the whole history, or name a build of it in GAVEL_RELEASED: %v", releasedCommit, err)
	}
	return filepath.Join(dir, "gavel")
}

func run(dir, program string, args ...string) error {
	cmd := exec.Command(program, args...)
	cmd.Dir = dir
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w: %s", program, err, output)
	}
	return nil
}
