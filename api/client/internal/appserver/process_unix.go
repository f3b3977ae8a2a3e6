//go:build unix

package appserver

import (
	"os/exec"
	"strconv"
	"syscall"
)

// shell gives the command a session of its own. Ctrl-C then reaches reprobox
// alone, which may still need the server to save a recording.
func shell(line string) *exec.Cmd {
	cmd := exec.Command("/bin/sh", "-c", line)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return cmd
}

// watch ends a process group should reprobox die first: its end closes the watchdog's stdin.
func watch(group int) (dismiss func()) {
	watchdog := shell(`read -r _; kill -s KILL -- "-$0"`)
	watchdog.Args = append(watchdog.Args, strconv.Itoa(group))
	if _, err := watchdog.StdinPipe(); err != nil || watchdog.Start() != nil {
		return func() {}
	}
	return func() {
		_ = watchdog.Process.Kill()
		_ = watchdog.Wait()
	}
}

func (p *process) signal(force bool) {
	signal := syscall.SIGTERM
	if force {
		signal = syscall.SIGKILL
	}
	members := p.members()
	_ = syscall.Kill(-p.cmd.Process.Pid, signal)
	for _, pid := range members {
		if group, err := syscall.Getpgid(pid); err == nil && group != p.cmd.Process.Pid {
			_ = syscall.Kill(pid, signal)
		}
	}
}

func (p *process) anyLeft() bool {
	if canInspect {
		return len(p.members()) > 0
	}
	return syscall.Kill(-p.cmd.Process.Pid, 0) == nil
}
