package browser

import (
	"context"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/runtime"
)

// AwaitPerson keeps the page from counting as hung, while a dialog blocks it, until done is called.
func (t *Tab) AwaitPerson() (done func()) {
	count := func() { t.session.conn.dialogs.Add(1) }
	count()
	return count
}

// ChooserOpened is a file input asking for a file. Nothing waits for the answer.
type ChooserOpened struct {
	Tab   *Tab
	input cdp.BackendNodeID
}

// Choose gives the input a file.
func (c ChooserOpened) Choose(ctx context.Context, path string) error {
	return send(c.Tab.session, dom.SetFileInputFiles, dom.SetFileInputFilesParams{Files: []string{path}, BackendNodeID: c.input}).finish(ctx)
}

// HandTo calls a JavaScript function in d, with the input as its this.
func (c ChooserOpened) HandTo(ctx context.Context, d *Document, function string) error {
	resolved, err := send(d.Tab.session, dom.ResolveNode, dom.ResolveNodeParams{BackendNodeID: c.input, ExecutionContextID: d.id}).wait(ctx)
	if err != nil {
		return err
	}
	return send(d.Tab.session, runtime.CallFunctionOn, runtime.CallFunctionOnParams{FunctionDeclaration: function, ObjectID: resolved.Object.ObjectID}).finish(ctx)
}
