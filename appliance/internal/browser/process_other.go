//go:build !linux

package browser

import (
	"os"
	"os/exec"
)

func ownGroup(*exec.Cmd) {}

func killGroup(cmd *exec.Cmd) { _ = cmd.Process.Kill() }

func makeProfileDir() (string, error) { return os.MkdirTemp("", "reprobox-browser-") }

// MemoryGauge measures nothing on this system.
func (p *Process) MemoryGauge() func() int { return func() int { return 0 } }
