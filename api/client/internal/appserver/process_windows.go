package appserver

import (
	"os/exec"
	"strconv"
	"syscall"
)

func shell(line string) *exec.Cmd {
	cmd := exec.Command("cmd")
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd /d /s /c "` + line + `"`}
	return cmd
}

// watch does nothing: the command shares the console, and ends with it.
func watch(int) (dismiss func()) { return func() {} }

func (p *process) signal(bool) {
	if p.exit() == "" {
		_ = exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(p.cmd.Process.Pid)).Run()
	}
}

func (p *process) anyLeft() bool { return false }
