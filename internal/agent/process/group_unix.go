//go:build unix

package process

import (
	"os/exec"
	"syscall"
)

// watchdog is a script that runs as the leader of a command's process group. When gavel dies, even by SIGKILL,
// the script's standard input closes, and it kills the group.
const watchdog = `trap '' TERM; read -r line; kill -s KILL 0`

// start runs cmd in a process group of its own, and returns a function that kills that group.
func start(cmd *exec.Cmd) (end func(), err error) {
	leader := exec.Command("/bin/sh", "-c", watchdog) //nolint:noctx // It must outlast the context.
	leader.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if _, err := leader.StdinPipe(); err != nil {
		return nil, err
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if leader.Start() == nil {
		cmd.SysProcAttr.Pgid = leader.Process.Pid
	} else {
		// Without a shell, as in a scratch image, the command leads its own group.
		leader = cmd
	}
	cmd.Cancel = func() error { return syscall.Kill(-leader.Process.Pid, syscall.SIGTERM) }
	end = func() {
		if leader.Process != nil {
			// Ignore the errors: they only mean that the processes are already gone.
			_ = syscall.Kill(-leader.Process.Pid, syscall.SIGKILL)
			_ = leader.Wait()
		}
	}
	if err := cmd.Start(); err != nil {
		end()
		return nil, err
	}
	return end, nil
}
