package appserver

import (
	"io"
	"os"
	"os/exec"
	"time"
)

// grace is how long the server gets to end by itself.
const grace = 3 * time.Second

// process is the command with all that it starts.
type process struct {
	cmd    *exec.Cmd
	output *tail
	// mark is in the environment of each of them, also of one that leaves the group.
	mark   string
	exited chan struct{}
	// stdin stays open, because some dev servers end with it.
	stdin io.Closer
	// dismiss ends the watchdog.
	dismiss func()
}

func startProcess(command Command, env []string, dir string) (*process, error) {
	p := &process{cmd: shell(command.Line), output: &tail{}, mark: settingsVariable + "=" + dir, exited: make(chan struct{})}
	printed, printer, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer printer.Close()
	p.cmd.Dir, p.cmd.Env, p.cmd.Stdout, p.cmd.Stderr = command.Dir, env, printer, printer
	if p.stdin, err = p.cmd.StdinPipe(); err == nil {
		err = p.cmd.Start()
	}
	if err != nil {
		_ = printed.Close()
		return nil, err
	}
	p.dismiss = watch(p.cmd.Process.Pid)
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		defer printed.Close()
		_, _ = io.Copy(p.output, printed)
	}()
	go func() {
		defer close(p.exited)
		_ = p.cmd.Wait() // The state tells.
		// A child that lives on keeps the pipe open.
		select {
		case <-drained:
		case <-time.After(100 * time.Millisecond):
		}
	}()
	return p, nil
}

// exit says how the command ended, and is empty while it runs.
func (p *process) exit() string {
	select {
	case <-p.exited:
		return p.cmd.ProcessState.String()
	default:
		return ""
	}
}

// stop returns when none of the processes is left.
func (p *process) stop() {
	defer p.dismiss()
	for _, force := range []bool{false, true} {
		p.signal(force)
		for limit := time.Now().Add(grace); time.Now().Before(limit); time.Sleep(pollInterval / 5) {
			if p.exit() != "" && !p.anyLeft() {
				return
			}
		}
	}
}
