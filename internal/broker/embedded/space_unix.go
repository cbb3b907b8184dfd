//go:build linux || darwin || freebsd

package embedded

import "syscall"

func freeSpace(dir string) (bytes uint64, known bool) {
	var disk syscall.Statfs_t
	err := syscall.Statfs(dir, &disk)
	return uint64(max(disk.Bavail, 0)) * uint64(disk.Bsize), err == nil //nolint:unconvert // the types differ by system
}
