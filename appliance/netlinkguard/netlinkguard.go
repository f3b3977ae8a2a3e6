// Package netlinkguard starts programs that cannot hear of changes to the machine's
// addresses, as when a container starts. Chromium answers such a change by
// breaking all its connections, those to its proxy too, and has no flag against
// that. Guarded, it also takes itself to be online on a machine with no network.
//
// It is not for outside use.
package netlinkguard

import "os/exec"

// Start is cmd.Start. On Linux, the program and its children can open no netlink
// socket, and gain no privileges from a setuid file.
func Start(cmd *exec.Cmd) error { return start(cmd) }
