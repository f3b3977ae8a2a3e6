package browser

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"
)

func ownGroup(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }

func killGroup(cmd *exec.Cmd) { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }

const profilePrefix = "reprobox-browser-"

var sweepOnce sync.Once

func makeProfileDir() (string, error) {
	sweepOnce.Do(sweepProfileDirs)
	return os.MkdirTemp("", fmt.Sprintf("%s%d-", profilePrefix, os.Getpid()))
}

// sweepProfileDirs removes what killed processes left. The age guards against
// an owner that is alive in another pid namespace.
func sweepProfileDirs() {
	dirs, _ := filepath.Glob(filepath.Join(os.TempDir(), profilePrefix+"*"))
	for _, dir := range dirs {
		owner, _, _ := strings.Cut(strings.TrimPrefix(filepath.Base(dir), profilePrefix), "-")
		_, ownerErr := os.Stat("/proc/" + owner)
		if info, err := os.Stat(dir); err == nil && errors.Is(ownerErr, os.ErrNotExist) && time.Since(info.ModTime()) > time.Hour {
			_ = os.RemoveAll(dir)
		}
	}
}

// MemoryMB is the private memory of the browser and all its children.
func (p *Process) MemoryMB() int {
	pages := 0
	for pids := []string{strconv.Itoa(p.PID())}; len(pids) > 0; pids = pids[1:] {
		var size, resident, shared int
		if statm, err := os.ReadFile("/proc/" + pids[0] + "/statm"); err == nil {
			_, _ = fmt.Sscan(string(statm), &size, &resident, &shared)
		}
		pages += resident - shared
		lists, _ := filepath.Glob("/proc/" + pids[0] + "/task/*/children")
		for _, list := range lists {
			children, _ := os.ReadFile(list)
			pids = append(pids, strings.Fields(string(children))...)
		}
	}
	return pages * os.Getpagesize() >> 20
}
