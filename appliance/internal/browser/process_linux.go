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
