//go:build !unix

package stdio

import "os/exec"

// killAsGroup leaves the default, which ends the process alone.
func killAsGroup(*exec.Cmd) {}
