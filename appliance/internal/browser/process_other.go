//go:build !linux

package browser

import (
	"os"
	"os/exec"
)

func ownGroup(*exec.Cmd) {}

func killGroup(cmd *exec.Cmd) { _ = cmd.Process.Kill() }

func makeProfileDir() (string, error) { return os.MkdirTemp("", "reprobox-browser-") }

// MemoryMB is not measured on this system.
func (p *Process) MemoryMB() int { return 0 }
