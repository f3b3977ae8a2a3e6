package browser

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/chromedp/cdproto"
	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/chromedp"

	"github.com/reprobox/reprobox/appliance/netlinkguard"
	"github.com/reprobox/reprobox/cardstore/scratch"
)

// Options describe a browser process.
type Options struct {
	Path    string
	Sandbox bool
	// RealTime makes a browser that draws on its own, as for a capture. Otherwise
	// no tab draws unless it is sent a frame, which in real time can deadlock on an animated image.
	RealTime bool
	// Desktop is set for a Chrome with windows.
	Desktop bool
	// TrustedKey is the base64 SHA-256 of a public key whose certificates this
	// browser accepts for every host.
	TrustedKey string
	// Patience is how long a page may keep one command waiting.
	Patience time.Duration
}

const defaultPatience = 30 * time.Second

var pixelFlags = []string{
	"--disable-gpu", "--force-color-profile=srgb", "--font-render-hinting=none",
	"--disable-lcd-text", "--disable-partial-raster", "--disable-skia-runtime-opts", "--hide-scrollbars",
	"--enable-unsafe-swiftshader", "--mute-audio",
	// A second renderer would have a clock of its own.
	"--disable-site-isolation-trials", "--renderer-process-limit=1",
	// Input must not wait for a first paint, nor timers for a visible tab.
	"--allow-pre-commit-input", "--disable-background-timer-throttling", "--disable-renderer-backgrounding",
	"--disable-backgrounding-occluded-windows", "--disable-ipc-flooding-protection", "--disable-hang-monitor",
	"--disable-popup-blocking", "--disable-back-forward-cache",
	// The desktop's mouse, which a headless browser otherwise denies having.
	"--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4",
	"--disable-features=" + strings.Join([]string{
		"RenderDocument", "ProactivelySwapBrowsingInstance", "IsolateSandboxedIframes", "OriginKeyedProcessesByDefault",
		"PaintHolding", "SpareRendererForSitePerProcess", "Prerender2", "HttpsUpgrades", "ThirdPartyStoragePartitioning",
		"LocalNetworkAccessChecks", "Reporting", "NetworkErrorLogging", "CompressionDictionaryTransport",
		"DeferRendererTasksAfterInput", "ThreadedBodyLoader", "BackgroundResourceFetch", "ServiceWorkerAutoPreload",
		"AnimatedImageResume",
	}, ","),
}

var replayFlags = []string{
	"--deterministic-mode",
	"--enable-features=" + strings.Join([]string{
		// A replay withholds cross-origin isolation, which would take a process of its own.
		"SharedArrayBuffer",
		"NetworkServiceInProcess2",
		// Until a page has its body, Blink keeps a minor load back while two others are open.
		// In the capture it may have come first, from the cache.
		"RendererSideResourceScheduler<RendererSideResourceScheduler.Replay:tight_limit/1024",
	}, ","),
}

// sealFlags leave a context's proxy as the only way out.
var sealFlags = []string{
	"--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
	"--force-webrtc-ip-handling-policy=disable_non_proxied_udp", "--disable-background-networking",
	"--disable-component-update", "--disable-domain-reliability", "--disable-sync", "--disable-breakpad", "--no-first-run",
}

// Process is one Chromium. It serves one Context at a time, because two that
// drive frames crash it.
type Process struct {
	// Version is Chromium's, and UserAgent what it sends by default.
	Version   string
	UserAgent string
	RealTime  bool

	cmd     *exec.Cmd
	dir     *scratch.Dir
	root    session
	current atomic.Pointer[Context]
	closing sync.Once
}

// Launch starts a browser.
func Launch(ctx context.Context, o Options) (*Process, error) {
	if !o.Desktop {
		p, err := launch(ctx, o, netlinkguard.Start)
		// A sandbox that rests on a setuid helper does not work under the netlink guard.
		if err == nil || !o.Sandbox || ctx.Err() != nil {
			return p, err
		}
	}
	return launch(ctx, o, (*exec.Cmd).Start)
}

func launch(ctx context.Context, o Options, start func(*exec.Cmd) error) (*Process, error) {
	dir, err := scratch.NewDir("browser")
	if err != nil {
		return nil, fmt.Errorf("making the browser's folder: %w", err)
	}
	args := append([]string{"--remote-debugging-pipe", "--user-data-dir=" + dir.Path, "--disable-dev-shm-usage"}, flagsFor(o)...)
	args = append(args, sealFlags...)
	// DevTools takes a stack for every error, and V8 would parse a whole bundle again to place it.
	args = append(args, "--js-flags=--no-enable-lazy-source-positions")
	if o.TrustedKey != "" {
		args = append(args, "--ignore-certificate-errors-spki-list="+o.TrustedKey)
	}
	if !o.RealTime {
		args = append(args, replayFlags...)
	}
	if !o.Sandbox {
		args = append(args, "--no-sandbox")
	}
	p := &Process{cmd: exec.Command(o.Path, args...), dir: dir, RealTime: o.RealTime}
	setApart(p.cmd, o.Sandbox)
	var stderr lastWords
	p.cmd.Stderr = &stderr
	p.cmd.WaitDelay = time.Second
	transport, err := p.start(start)
	if err != nil {
		dir.Remove()
		return nil, fmt.Errorf("starting %s: %w", o.Path, err)
	}
	if o.Patience == 0 {
		o.Patience = defaultPatience
	}
	p.root = session{conn: newConn(transport, o.Patience, p.route)}
	go p.root.conn.read()

	attach := autoAttach(p.root, "page", "shared_worker", "service_worker")
	version, err := send(p.root, cdpbrowser.GetVersion, cdp.Empty{}).wait(ctx)
	if err = errors.Join(err, attach.finish(ctx)); err != nil {
		p.Close()
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		return nil, fmt.Errorf("%s did not start: %s", o.Path, stderr.String())
	}
	_, p.Version, _ = strings.Cut(version.Product, "/")
	p.UserAgent = strings.Replace(version.UserAgent, "HeadlessChrome", "Chrome", 1)
	return p, nil
}

// start runs the command with the protocol's pipes. Chromium exits when they
// close, so it cannot outlive this process.
func (p *Process) start(start func(*exec.Cmd) error) (chromedp.Transport, error) {
	childIn, out, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer childIn.Close()
	in, childOut, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, out.Close())
	}
	defer childOut.Close()
	transport := chromedp.NewPipeConn(in, out)
	p.cmd.ExtraFiles = []*os.File{childIn, childOut}
	if err := start(p.cmd); err != nil {
		return nil, errors.Join(err, transport.Close())
	}
	return transport, nil
}

func (p *Process) route(msg *cdproto.Message) {
	if c := p.current.Load(); c != nil {
		c.handle(msg)
	}
}

// Err is why the browser is of no more use, or nil.
func (p *Process) Err() error { return p.root.conn.failure() }

// Abort makes every command fail with err.
func (p *Process) Abort(err error) { p.root.conn.fail(err) }

// Dead is closed once Err is not nil.
func (p *Process) Dead() <-chan struct{} { return p.root.conn.dead }

// PID is the browser's process id.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Close ends the browser and its children and removes its folder.
func (p *Process) Close() {
	p.closing.Do(func() {
		p.Abort(ErrDied)
		// The group is killed before its leader is reaped, while the id is still ours.
		killGroup(p.cmd)
		_ = p.root.conn.transport.Close()
		_ = p.cmd.Wait()
		p.dir.Remove()
	})
}

// lastWords keeps the end of the browser's log, to explain a failed start.
type lastWords struct {
	mu   sync.Mutex
	tail []byte
}

func (w *lastWords) Write(p []byte) (int, error) {
	const keep = 600
	w.mu.Lock()
	defer w.mu.Unlock()
	w.tail = append(w.tail, p...)
	w.tail = w.tail[max(0, len(w.tail)-keep):]
	return len(p), nil
}

func (w *lastWords) String() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.tail) == 0 {
		return "it exited without a message"
	}
	return strings.Join(strings.Fields(string(w.tail)), " ")
}
