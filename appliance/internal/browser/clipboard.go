package browser

import (
	"context"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/runtime"
)

// LendClipboard lets pages read and write the clipboard without asking. A headless browser
// keeps its own, which outlives a context, so it is emptied. It comes before the first page.
func (c *Context) LendClipboard(ctx context.Context) error {
	const empty = `document.oncopy = (event) => { event.clipboardData.setData('text/plain', ''); event.preventDefault(); };
		document.execCommand('copy')`
	calls := []*call{send(c.Tabs()[0].session, runtime.Evaluate, runtime.EvaluateParams{Expression: empty, UserGesture: new(true)}).call}
	for _, name := range []string{"clipboard-read", "clipboard-write"} {
		calls = append(calls, c.process.root.start(cdpbrowser.SetPermission.Method, map[string]any{
			"permission": map[string]string{"name": name}, "setting": "granted", "browserContextId": c.id,
		}))
	}
	return finishAll(ctx, calls...)
}
