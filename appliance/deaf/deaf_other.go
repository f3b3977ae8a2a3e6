//go:build !linux

package deaf

import "os/exec"

func start(cmd *exec.Cmd) error { return cmd.Start() }
