package netlinkguard

import (
	"os/exec"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

func start(cmd *exec.Cmd) error {
	result := make(chan error)
	go func() {
		// The thread stays locked, so it ends with this goroutine, and its filter with it.
		runtime.LockOSThread()
		// Where the kernel has no filters, a browser that hears is better than none.
		_ = refuseNetlink()
		result <- cmd.Start()
	}()
	return <-result
}

func refuseNetlink() error {
	const (
		load    = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS
		jumpIf  = unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K
		answer  = unix.BPF_RET | unix.BPF_K
		callAt  = 0
		firstAt = 16
	)
	filter := []unix.SockFilter{
		{Code: load, K: callAt},
		{Code: jumpIf, K: unix.SYS_SOCKET, Jf: 3},
		{Code: load, K: firstAt},
		{Code: jumpIf, K: unix.AF_NETLINK, Jf: 1},
		{Code: answer, K: unix.SECCOMP_RET_ERRNO | uint32(unix.EAFNOSUPPORT)},
		{Code: answer, K: unix.SECCOMP_RET_ALLOW},
	}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	if _, _, errno := unix.Syscall(unix.SYS_PRCTL, unix.PR_SET_SECCOMP, unix.SECCOMP_MODE_FILTER, uintptr(unsafe.Pointer(&program))); errno != 0 {
		return errno
	}
	return nil
}
