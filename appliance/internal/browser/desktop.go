package browser

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"
)

var desktopNames = []string{
	"google-chrome", "google-chrome-stable", "chromium", "chromium-browser", "microsoft-edge",
	"/Applications/Google Chrome.app/Contents/MacOS/Google Chrome", "/Applications/Chromium.app/Contents/MacOS/Chromium",
}

// desktopFlags take the place of pixelFlags in a browser with a window.
var desktopFlags = []string{
	"--no-startup-window", "--auto-open-devtools-for-tabs", "--no-default-browser-check", "--window-size=1500,950",
	"--password-store=basic", "--use-mock-keychain", "--disable-popup-blocking", "--allow-pre-commit-input",
	// Without this, a banner about the other flags covers the page.
	"--test-type",
	"--disable-site-isolation-trials", "--disable-background-timer-throttling", "--disable-backgrounding-occluded-windows",
	"--disable-features=HttpsUpgrades,HttpsFirstBalancedModeAutoEnable,HttpsFirstModeIncognito,LocalNetworkAccessChecks,Translate,AutofillServerCommunication",
}

// FindDesktop returns the path of a Chrome that can open a window here: the
// configured one, or the first that is installed.
func FindDesktop(configured string) (string, error) {
	switch {
	case runtime.GOOS == "windows":
		return "", errors.New("a window cannot be driven on Windows; run reprobox in WSL, or start your own browser under `reprobox exec`")
	case runtime.GOOS == "linux" && os.Getenv("DISPLAY") == "" && os.Getenv("WAYLAND_DISPLAY") == "":
		return "", errors.New("there is no display for a window (DISPLAY is not set); run this on your desktop, with --server for a remote appliance, or leave out --headed")
	case configured != "":
		path, err := exec.LookPath(configured)
		if err != nil {
			return "", fmt.Errorf("the browser cannot be run: %w; point --chrome at Chrome or Chromium", err)
		}
		return path, nil
	}
	for _, name := range desktopNames {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", errors.New("no Chrome with a window is installed; install Google Chrome or Chromium (on Debian: apt-get install chromium), or name one with --chrome")
}

func flagsFor(o Options) []string {
	if o.Desktop {
		return slices.Clone(desktopFlags)
	}
	return slices.Clone(pixelFlags)
}

// HandOver leaves the context to a person: dialogs, file choosers, drags and the
// window's size are theirs. The channel is closed once they have closed every tab.
func (c *Context) HandOver(ctx context.Context) (<-chan struct{}, error) {
	left, done := make(chan struct{}), false
	c.mu.Lock()
	setup := *c.setup
	setup.Listener = func(event Event) {
		switch e := event.(type) {
		case TabOpened:
			e.Tab.letGo()
		case TargetGone:
			if !done && len(c.OpenTabs()) == 0 {
				done = true
				close(left)
			}
		}
	}
	c.setup = &setup
	c.mu.Unlock()
	var calls []*call
	for _, tab := range c.OpenTabs() {
		calls = append(calls, tab.letGo()...)
	}
	if len(calls) == 0 {
		return nil, ErrGone
	}
	return left, finishAll(ctx, calls...)
}

func (t *Tab) letGo() []*call {
	s := t.session
	return []*call{
		send(s, emulation.ClearDeviceMetricsOverride, cdp.Empty{}).call,
		send(s, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{}).call,
		send(s, input.SetInterceptDrags, input.SetInterceptDragsParams{}).call,
		send(s, page.SetInterceptFileChooserDialog, page.SetInterceptFileChooserDialogParams{}).call,
	}
}
