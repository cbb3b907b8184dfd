//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// errNoDisk means that a power cut cannot be simulated here. That needs Linux, mkfs.ext4 and permission to mount a file.
var errNoDisk = errors.New("cannot mount a disk image")

// disk is an ext4 file system in a file, whose power can be cut.
type disk struct{ image, dir string }

func newDisk(ctx context.Context, parent string) (*disk, error) {
	// Keep the image in memory. On a real disk, each fsync inside the image would cause several outside it, and the service could not keep up.
	d := &disk{image: filepath.Join("/dev/shm", filepath.Base(parent)+".img"), dir: filepath.Join(parent, "disk")}
	if err := os.Mkdir(d.dir, 0o700); err != nil {
		return nil, err
	}
	err := command(ctx, "mkfs.ext4", "-q", d.image, "1G")
	if err == nil {
		err = d.mount(ctx)
	}
	if err != nil {
		_ = os.Remove(d.image)
		return nil, fmt.Errorf("%w: %w", errNoDisk, err)
	}
	return d, nil
}

func (d *disk) mount(ctx context.Context) error {
	return command(ctx, "mount", "-o", "loop", d.image, d.dir)
}

func (d *disk) unmount(ctx context.Context) error {
	return command(context.WithoutCancel(ctx), "umount", d.dir)
}

func (d *disk) remove(ctx context.Context) error {
	return errors.Join(d.unmount(ctx), os.Remove(d.image))
}

// cutPower stops all writing at once, and discards whatever was not synced, as the kernel's own file system tests do.
func (d *disk) cutPower() error {
	const (
		shutdown     = 0x8004587d // EXT4_IOC_SHUTDOWN
		withoutFlush = 2          // EXT4_GOING_FLAGS_NOLOGFLUSH
	)
	root, err := os.Open(d.dir)
	if err != nil {
		return err
	}
	defer root.Close()
	// If the image were not mounted, the call would stop the machine's own file system.
	var mounted, host unix.Stat_t
	if err := errors.Join(unix.Fstat(int(root.Fd()), &mounted), unix.Stat(filepath.Dir(d.dir), &host)); err != nil {
		return err
	}
	if mounted.Dev == host.Dev {
		return fmt.Errorf("%s is not mounted", d.image)
	}
	return unix.IoctlSetPointerInt(int(root.Fd()), shutdown, withoutFlush)
}

func command(ctx context.Context, name string, args ...string) error {
	if out, err := exec.CommandContext(ctx, name, args...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", name, err, out)
	}
	return nil
}
