package browser

import (
	"os"
	"runtime"
	"syscall"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/headlessexperimental"
	"github.com/chromedp/cdproto/systeminfo"
)

// A renderer connects to the display through the GPU process, which a busy machine starts late.
func TestTheFirstFrameReachesATabWhoseDisplayIsLate(t *testing.T) {
	if testing.Short() {
		t.Skip("it needs a browser")
	}
	ctx := t.Context()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	path, err := Find("")
	check(err)
	process, err := Launch(ctx, Options{Path: path, Sandbox: os.Geteuid() != 0})
	check(err)
	defer process.Close()
	check(send(process.root, systeminfo.GetInfo, cdp.Empty{}).finish(ctx))
	children, err := send(process.root, systeminfo.GetProcessInfo, cdp.Empty{}).wait(ctx)
	check(err)
	gpu := 0
	for _, child := range children.ProcessInfo {
		if child.Type == "GPU" {
			gpu = int(child.ID)
		}
	}
	if gpu == 0 {
		t.Fatal("the browser has no GPU process")
	}
	check(syscall.Kill(gpu, syscall.SIGSTOP))
	go func() {
		for process.Err() == nil {
			if awaitsFrame(process.root.conn) {
				_ = syscall.Kill(gpu, syscall.SIGCONT)
				return
			}
			runtime.Gosched()
		}
	}()

	profile, err := process.NewContext(ctx, "")
	check(err)
	tab := profile.Tabs()[0].session
	check(evaluate(tab, 0, "requestAnimationFrame(() => { self.ran = true; })", true).Result(ctx, nil))
	check(send(tab, headlessexperimental.BeginFrame, headlessexperimental.BeginFrameParams{NoDisplayUpdates: new(true)}).finish(ctx))
	var ran bool
	check(evaluate(tab, 0, "self.ran", true).Result(ctx, &ran))
	if !ran {
		t.Error("the frame ran no callback")
	}
}

func awaitsFrame(c *conn) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, call := range c.waiting {
		if call.method == headlessexperimental.BeginFrame.Method {
			return true
		}
	}
	return false
}
