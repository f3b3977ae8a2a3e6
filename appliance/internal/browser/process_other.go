//go:build !linux

package browser

import "os/exec"

func setApart(*exec.Cmd, bool) {}

func killGroup(cmd *exec.Cmd) { _ = cmd.Process.Kill() }

// MemoryGauge measures nothing on this system.
func (p *Process) MemoryGauge() func() int { return func() int { return 0 } }
