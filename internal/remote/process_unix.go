//go:build unix

package remote

import (
	"os/exec"
	"syscall"
)

// isolate gives a command no terminal to prompt on, and makes its cancellation end its children too.
func isolate(command *exec.Cmd) {
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
}
