//go:build !(linux || darwin || freebsd)

package embedded

func freeSpace(string) (bytes uint64, known bool) { return 0, false }
