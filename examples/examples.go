// Package examples holds one example review for each policy, as files in the formats that gavel reads.
package examples

import "embed"

// FS has a folder for each built-in policy, under its name. The files may change from release to release.
//
//go:embed code_review panel triage synthesis arbitration vote
var FS embed.FS
