//go:build unix

package importer

import (
	"io/fs"
	"os"
	"syscall"
)

func isUsersOwn(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == os.Getuid()
}
