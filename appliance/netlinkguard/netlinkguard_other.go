//go:build !linux

package netlinkguard

import "os/exec"

func start(cmd *exec.Cmd) error { return cmd.Start() }
