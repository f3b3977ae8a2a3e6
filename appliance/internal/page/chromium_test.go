package page_test

import (
	"context"
	"flag"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"
	"time"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/page"
	"github.com/reprobox/reprobox/cardstore/card"
)

// One tab serves the tests in turn; each loads an origin of its own.
var (
	profile *browser.Context
	tab     *browser.Tab
	loaded  = make(chan struct{}, 1)
)

func TestMain(m *testing.M) {
	if flag.Parse(); testing.Short() {
		m.Run()
		return
	}
	path, err := browser.Find("")
	if err != nil {
		log.Fatal(err)
	}
	process, err := browser.Launch(context.Background(), browser.Options{Path: path, RealTime: true, Sandbox: os.Geteuid() != 0, Patience: time.Minute})
	if err != nil {
		log.Fatal(err)
	}
	defer process.Close()
	if err := openTab(context.Background(), process); err != nil {
		log.Panic(err)
	}
	m.Run()
}

func openTab(ctx context.Context, process *browser.Process) (err error) {
	if profile, err = process.NewContext(ctx, ""); err != nil {
		return err
	}
	tab = profile.Tabs()[0]
	return profile.Start(ctx, browser.Setup{
		Environment: card.Environment{Viewport: card.Viewport{Width: 800, Height: 600}}.OrDefault(),
		Script:      `if (self === top && location.host) addEventListener('load', () => requestAnimationFrame(() => setTimeout(` + browser.Binding + `, 0, 'drawn')))`,
		Listener: func(event browser.Event) {
			if _, ok := event.(browser.Told); ok {
				loaded <- struct{}{}
			}
		},
	})
}

// open loads html on an origin of its own.
func open(t *testing.T, html string) page.Frame {
	t.Helper()
	if testing.Short() {
		t.Skip("it needs a browser")
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		_, _ = w.Write([]byte("<!doctype html>" + html))
	}))
	t.Cleanup(server.Close)
	if failure := must(tab.Navigate(t.Context(), server.URL))(t).Failure; failure != "" {
		t.Fatal(failure)
	}
	<-loaded
	return must(tab.Document(t.Context(), page.Script))(t)
}

// inPage evaluates an expression as the page would, and gives its value as text.
func inPage(t *testing.T, expression string) (text string) {
	t.Helper()
	check(t, profile.Realms()[0].Start("(async () => String(await ("+expression+")))()").Result(t.Context(), &text))
	return text
}

func clickAt(t *testing.T, x, y float64) {
	t.Helper()
	mouse := browser.Mouse{X: x, Y: y, Button: "left", Clicks: 1}
	check(t, tab.MouseDown(t.Context(), mouse))
	check(t, tab.MouseUp(t.Context(), mouse))
}
