//go:build unix

package stdio

import (
	"os/exec"
	"syscall"
)

// killAsGroup also ends the real server behind a launcher such as npx or go run.
func killAsGroup(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
