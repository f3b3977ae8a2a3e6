package page_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"

	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/reprobox/reprobox/appliance/internal/page"
)

// sharedTab serves the tests one after another; each loads its own origin.
var sharedTab context.Context

func TestMain(m *testing.M) {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath("chromium-headless-shell"),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	sharedTab, _ = chromedp.NewContext(allocator)
	if err := chromedp.Do(sharedTab, chromedp.EmulateViewport(800, 600)); err != nil {
		log.Fatalf("start Chromium: %v", err)
	}
	code := m.Run()
	stop()
	os.Exit(code)
}

// world is one JavaScript world of the loaded document; 0 is the page's own.
type world runtime.ExecutionContextID

func (w world) Eval(_ context.Context, expression string, out any) error {
	yes := true
	result, err := chromedp.Call(sharedTab, runtime.Evaluate, runtime.EvaluateParams{
		Expression: expression, ContextID: runtime.ExecutionContextID(w), AwaitPromise: &yes, ReturnByValue: &yes,
	})
	switch {
	case err != nil:
		return err
	case result.ExceptionDetails != nil:
		return fmt.Errorf("%s", result.ExceptionDetails.Exception.Description)
	case out == nil:
		return nil
	}
	return json.Unmarshal(result.Result.Value, out)
}

// open loads html on an origin of its own.
func open(t *testing.T, html string) page.Frame {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		_, _ = w.Write([]byte("<!doctype html>" + html))
	}))
	t.Cleanup(server.Close)
	check(t, chromedp.Do(sharedTab, chromedp.Navigate(server.URL)))
	tree := must(chromedp.Call(sharedTab, cdppage.GetFrameTree, struct{}{}))(t)
	made := must(chromedp.Call(sharedTab, cdppage.CreateIsolatedWorld, cdppage.CreateIsolatedWorldParams{FrameID: tree.FrameTree.Frame.ID}))(t)
	isolated := world(made.ExecutionContextID)
	check(t, isolated.Eval(t.Context(), page.Script, nil))
	return isolated
}

// inPage evaluates an expression as the page would, and gives its value as text.
func inPage(t *testing.T, expression string) string {
	t.Helper()
	var text string
	check(t, world(0).Eval(t.Context(), "(async () => String(await ("+expression+")))()", &text))
	return text
}

func clickAt(t *testing.T, x, y float64) {
	t.Helper()
	check(t, chromedp.Do(sharedTab, chromedp.MouseClickXY(x, y)))
}
