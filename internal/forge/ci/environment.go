package ci

import (
	"os"
	"strconv"

	"github.com/gavel/gavel/internal/forge/comment"
	"github.com/gavel/gavel/internal/report/sarif"
)

// NewJob returns a job for the checkout that this process runs in.
func NewJob() *Job { return &Job{Root: sarif.Root(), Link: comment.Links(os.Getenv)} }

// Base returns the base of the pull or merge request that this job is for, or "".
func Base() string {
	if branch := os.Getenv("GITHUB_BASE_REF"); branch != "" {
		return "refs/remotes/origin/" + branch
	}
	return os.Getenv("CI_MERGE_REQUEST_DIFF_BASE_SHA")
}

// Running reports whether this process is part of a CI job. It goes by the variable that nearly every CI service sets.
func Running() bool {
	value := os.Getenv("CI")
	set, err := strconv.ParseBool(value)
	return set || err != nil && value != ""
}
