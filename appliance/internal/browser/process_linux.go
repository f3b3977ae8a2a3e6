package browser

import (
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
)

// setApart gives a browser a process group of its own. Chromium refuses to
// sandbox itself as root, so root starts it in a user namespace. There it is an
// ordinary user with no capabilities, and still reads its own files and the same fonts.
func setApart(cmd *exec.Cmd, sandbox bool) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if !sandbox || os.Geteuid() != 0 {
		return
	}
	const nobody = 65534
	cmd.SysProcAttr.Cloneflags = syscall.CLONE_NEWUSER
	cmd.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{ContainerID: nobody, HostID: 0, Size: 1}}
	cmd.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{ContainerID: nobody, HostID: os.Getegid(), Size: 1}}
}

func killGroup(cmd *exec.Cmd) { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }

// MemoryGauge returns a function that tells the private memory, in MB, of the
// browser and all its children.
func (p *Process) MemoryGauge() func() int {
	// Finding the children costs many times more than reading them.
	const readingsForOneSearch = 8
	var family []string
	readings := 0
	return func() int {
		if readings++; readings%readingsForOneSearch == 1 {
			family = familyOf(p.PID())
		}
		pages := 0
		for _, pid := range family {
			var size, resident, shared int
			if statm, err := os.ReadFile("/proc/" + pid + "/statm"); err == nil {
				_, _ = fmt.Sscan(string(statm), &size, &resident, &shared)
			}
			pages += resident - shared
		}
		return pages * os.Getpagesize() >> 20
	}
}

func familyOf(pid int) []string {
	family := []string{strconv.Itoa(pid)}
	for i := 0; i < len(family); i++ {
		tasks := "/proc/" + family[i] + "/task/"
		threads, _ := os.ReadDir(tasks)
		for _, thread := range threads {
			children, _ := os.ReadFile(tasks + thread.Name() + "/children")
			family = append(family, strings.Fields(string(children))...)
		}
	}
	return family
}
