package browser

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
)

// Realm is the global scope of one document or worker, as the page's own
// scripts see it.
type Realm struct {
	Target   *Target
	frameID  string
	id       runtime.ExecutionContextID
	uniqueID string
	isolated *Document
}

// Evaluation is an expression in flight.
type Evaluation struct{ reply reply[runtime.EvaluateResult] }

// Start evaluates an expression, awaiting the promise that it may give.
func (r *Realm) Start(expression string) Evaluation {
	return evaluate(r.Target.session, r.id, expression, true)
}

func evaluate(s session, id runtime.ExecutionContextID, expression string, byValue bool) Evaluation {
	return Evaluation{send(s, runtime.Evaluate, runtime.EvaluateParams{
		Expression: expression, ContextID: id, ReturnByValue: &byValue, AwaitPromise: new(true),
		// Silence would hide from a debugger what the page's own listeners throw.
		Silent: new(!s.conn.gate.debugging.Load()),
	})}
}

// Done is closed once Result will not wait.
func (e Evaluation) Done() <-chan struct{} { return e.reply.done }

// Result decodes the value into out, which may be nil. It leaves out alone for undefined.
func (e Evaluation) Result(ctx context.Context, out any) error {
	object, err := e.object(ctx)
	if err != nil || out == nil || len(object.Value) == 0 {
		return err
	}
	return json.Unmarshal(object.Value, out)
}

func (e Evaluation) object(ctx context.Context) (*runtime.RemoteObject, error) {
	result, err := e.reply.wait(ctx)
	if err != nil {
		return nil, err
	}
	if result.ExceptionDetails != nil {
		return nil, &ScriptError{Message: uncaught(result.ExceptionDetails).Text}
	}
	return result.Result, nil
}

// ScriptError is an exception that an evaluated expression threw.
type ScriptError struct{ Message string }

func (e *ScriptError) Error() string { return "a page script failed: " + e.Message }

// Document is a world of our own inside one document: it shares the DOM with
// the page's scripts, and nothing else. One goroutine uses it at a time.
type Document struct {
	Tab    *Tab
	id     runtime.ExecutionContextID
	script string
}

// Document returns the tab's top document, in which script has run.
func (t *Tab) Document(ctx context.Context, script string) (*Document, error) {
	return t.document(ctx, string(t.id), script)
}

func (t *Tab) document(ctx context.Context, frameID, script string) (*Document, error) {
	for _, r := range slices.Backward(t.context.Realms()) {
		if r.frameID == frameID {
			return r.Document(ctx, script)
		}
	}
	return nil, ErrGone
}

// Document returns our world in the realm's document, in which script has run.
func (r *Realm) Document(ctx context.Context, script string) (*Document, error) {
	if r.isolated != nil {
		return r.isolated, nil
	}
	t := r.Target.tab
	world, err := send(t.session, page.CreateIsolatedWorld, page.CreateIsolatedWorldParams{FrameID: cdp.FrameID(r.frameID)}).wait(ctx)
	if err != nil {
		return nil, err
	}
	d := &Document{Tab: t, id: world.ExecutionContextID, script: script}
	if err := d.Eval(ctx, script+"\n;undefined", nil); err != nil {
		return nil, err
	}
	r.isolated = d
	return d, nil
}

// Start evaluates an expression, awaiting the promise that it may give.
func (d *Document) Start(expression string) Evaluation {
	return evaluate(d.Tab.session, d.id, expression, true)
}

// Eval evaluates an expression and decodes its value into out.
func (d *Document) Eval(ctx context.Context, expression string, out any) error {
	return d.Start(expression).Result(ctx, out)
}

func (d *Document) element(ctx context.Context, expression string) (runtime.RemoteObjectID, error) {
	object, err := evaluate(d.Tab.session, d.id, expression, false).object(ctx)
	if err != nil {
		return "", err
	}
	if object.ObjectID == "" {
		return "", fmt.Errorf("%w: the element is no longer there", ErrGone)
	}
	return object.ObjectID, nil
}

// node describes the element that expression gives.
func (d *Document) node(ctx context.Context, expression string) (*cdp.Node, error) {
	id, err := d.element(ctx, expression)
	if err != nil {
		return nil, err
	}
	described, err := send(d.Tab.session, dom.DescribeNode, dom.DescribeNodeParams{ObjectID: id}).wait(ctx)
	return described.Node, err
}

// Child returns the document inside the iframe that expression gives.
func (d *Document) Child(ctx context.Context, expression string) (*Document, error) {
	node, err := d.node(ctx, expression)
	if err != nil {
		return nil, err
	}
	return d.Tab.document(ctx, string(node.FrameID), d.script)
}

// SetFiles gives files to the file input that expression gives.
func (d *Document) SetFiles(ctx context.Context, expression string, paths []string) error {
	id, err := d.element(ctx, expression)
	if err != nil {
		return err
	}
	return send(d.Tab.session, dom.SetFileInputFiles, dom.SetFileInputFilesParams{Files: paths, ObjectID: id}).finish(ctx)
}
