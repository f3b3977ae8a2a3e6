package appserver

import (
	"bytes"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/prometheus/procfs"

	"github.com/reprobox/reprobox/appliance/serverlink"
)

const canInspect = true

// The states of a socket in /proc/net/tcp.
const (
	established = 1
	listening   = 10
)

// members lists the living processes of the command: those in its session, and those that left it.
func (p *process) members() (pids []int) {
	all, _ := procfs.AllProcs() // Without /proc, the process group alone is ended.
	leader := p.cmd.Process.Pid
	for _, candidate := range all {
		stat, err := candidate.Stat()
		if err != nil || stat.State == "Z" && stat.NumThreads <= 1 {
			continue
		}
		if stat.Session == leader || hasSetting(candidate.PID, p.mark) {
			pids = append(pids, candidate.PID)
		}
	}
	return pids
}

func hasSetting(pid int, setting string) bool {
	env, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/environ")
	return bytes.Contains(env, []byte(setting+"\x00"))
}

// socket is a TCP socket, and the process that has it open.
type socket struct {
	pid         int
	state, port int
	peerIP      net.IP
	peerPort    int
}

// openBy lists the TCP sockets and the files that processes have open.
func openBy(pids []int) (sockets []socket, files []string) {
	owners := map[string]int{}
	for _, pid := range pids {
		process, _ := procfs.NewProc(pid)
		targets, _ := process.FileDescriptorTargets() // It may have just ended.
		for _, target := range targets {
			if owners[target] = pid; filepath.IsAbs(target) {
				files = append(files, target)
			}
		}
	}
	proc, _ := procfs.NewDefaultFS()
	four, _ := proc.NetTCP() //nolint:staticcheck // its successor needs netlink, which sandboxes often refuse
	six, _ := proc.NetTCP6() //nolint:staticcheck // the same
	for _, line := range slices.Concat(four, six) {
		if pid, found := owners["socket:["+strconv.FormatUint(line.Inode, 10)+"]"]; found {
			sockets = append(sockets, socket{pid, int(line.St), int(line.LocalPort), line.RemAddr, int(line.RemPort)})
		}
	}
	return sockets, files
}

func findListener(pids []int, port int, dir string) *listener {
	sockets, _ := openBy(pids)
	i := slices.IndexFunc(sockets, func(s socket) bool { return s.state == listening && s.port == port })
	if i < 0 {
		return &listener{stranger: true}
	}
	program, _ := os.Readlink("/proc/" + strconv.Itoa(sockets[i].pid) + "/exe")
	return &listener{
		program:      strings.Replace(filepath.Base(program), "nodejs", "node", 1),
		hasVariables: hasSetting(sockets[i].pid, settingsVariable+"="+dir),
	}
}

var databaseFile = regexp.MustCompile(`\.(?:sqlite3?|db|duckdb)$`)

// openOutside finds what no preload sees: Go's calls to the loopback, native database drivers.
func openOutside(pids []int, proxyPort int) (outside []serverlink.Outside) {
	sockets, files := openBy(pids)
	own := map[int]bool{proxyPort: true}
	for _, s := range sockets {
		own[s.port] = own[s.port] || s.state == listening
	}
	for _, s := range sockets {
		if s.state == established && !own[s.port] && (!own[s.peerPort] || !s.peerIP.IsLoopback()) {
			outside = append(outside, serverlink.Outside{Name: net.JoinHostPort(s.peerIP.String(), strconv.Itoa(s.peerPort))})
		}
	}
	for _, file := range files {
		if databaseFile.MatchString(file) {
			outside = append(outside, serverlink.Outside{Name: filepath.Base(file), NotHTTP: true})
		}
	}
	return outside
}
