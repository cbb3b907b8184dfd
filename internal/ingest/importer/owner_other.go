//go:build !unix

package importer

import "io/fs"

// isUsersOwn is always true, because on these systems each user has a temporary folder of their own.
func isUsersOwn(fs.FileInfo) bool { return true }
