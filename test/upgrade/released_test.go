// Package upgrade runs a build of the first release beside this version's workers.
package upgrade

import (
	"os"
	"testing"
)

// released returns the binary that GAVEL_RELEASED names. It takes minutes to build, so only CI insists on having it.
func released(t *testing.T) string {
	path := os.Getenv("GAVEL_RELEASED")
	if path != "" {
		return path
	}
	stop := t.Skip
	if os.Getenv("CI") == "true" {
		stop = t.Fatal
	}
	stop("it needs a build of commit d7149d3 in GAVEL_RELEASED; .ci/run makes one")
	return ""
}
