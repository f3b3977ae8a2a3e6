package steps

import (
	"context"
	"errors"
	"fmt"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/mcpapp"
	"github.com/reprobox/reprobox/appliance/internal/page"
	"github.com/reprobox/reprobox/appliance/internal/stage/tabs"
	"github.com/reprobox/reprobox/appliance/internal/stage/widget"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// subject is what a journey is about: a web page, or the widget of an MCP app.
type subject interface {
	// call runs a step that asks an MCP server.
	call(ctx context.Context, a *attempt) error
	// end follows a step that has done its part, and stopped one that could not.
	end(ctx context.Context, a *attempt) error
	stopped(ctx context.Context, a *attempt) error
	// leavesAnswers reports whether a step may end while answers are under way.
	leavesAnswers() bool
	// document is the one that a snapshot keeps.
	document(ctx context.Context) (*browser.Document, error)
}

type webPage struct{ *Runner }

func (webPage) call(context.Context, *attempt) error {
	return tabs.Stop("this stage has no MCP server; name one in the scenario")
}

func (w webPage) end(ctx context.Context, a *attempt) error {
	if a.frame != "" && !a.FullPage {
		// Its frame was the tick that ends a step.
		return w.trace(ctx, &a.result, a.frame)
	}
	if !a.ofJourney && !a.Action.Watches() {
		if err := w.Tabs.World.Settle(ctx); err != nil {
			return err
		}
		if err := w.Tabs.World.Quiet(ctx, tabs.QuietMS); err != nil {
			return err
		}
	}
	return w.settle(ctx, &a.result)
}

func (webPage) leavesAnswers() bool { return true }

func (webPage) stopped(context.Context, *attempt) error { return nil }

func (w webPage) document(ctx context.Context) (*browser.Document, error) {
	return w.Tabs.Shown().Document(ctx, page.Script)
}

// OnWidget makes the journey one about an MCP app's widget, whose steps always take pictures.
func (r *Runner) OnWidget(host *widget.Host) { r.subject, r.Trace = widgetPage{r, host}, true }

type widgetPage struct {
	*Runner
	host *widget.Host
}

func (w widgetPage) call(ctx context.Context, a *attempt) error {
	return w.host.Call(ctx, a.Step, a.begin)
}

func (widgetPage) leavesAnswers() bool { return false }

// end keeps the widget also when the server has failed the step.
func (w widgetPage) end(ctx context.Context, a *attempt) error {
	waited := w.host.Await(ctx, a.n, a.Step)
	failure, failed := errors.AsType[*mcpapp.Failure](waited)
	if waited != nil && !failed {
		return waited
	}
	if err := w.keepWidget(ctx, a); err != nil || !failed {
		return err
	}
	a.result.ErrorCode = failure.Code
	return tabs.Stop(failure.Error())
}

func (w widgetPage) stopped(ctx context.Context, a *attempt) error {
	if a.result.Picture != "" {
		return nil
	}
	return w.keepWidget(ctx, a)
}

func (w widgetPage) keepWidget(ctx context.Context, a *attempt) error {
	if err := w.settle(ctx, &a.result); err != nil {
		return err
	}
	// In real time one try may give no picture.
	if a.result.Picture == "" && w.Tabs.RealTime {
		picture, err := w.Tabs.Picture(ctx, w.Tabs.Shown(), tabs.PictureOptions{})
		if _, blank := errors.AsType[tabs.Stop](err); err != nil && !blank {
			return err
		}
		if a.result.Picture, err = w.keep(picture); err != nil {
			return err
		}
	}
	// As a frame, the picture is compared with a baseline once one has been promoted.
	if size := w.Card.Environment.Viewport; a.result.Picture != "" && a.Action != card.Capture {
		w.Frames = append(w.Frames, evidence.Frame{
			Name: fmt.Sprint("step-", a.n), SHA256: a.result.Picture, Step: a.n, Width: size.Width, Height: size.Height, Renderer: w.Renderer,
		})
	}
	return nil
}

// document is the widget's if one is drawn, and else the tab's.
func (w widgetPage) document(ctx context.Context) (*browser.Document, error) {
	if at, err := w.Tabs.Scene(ctx, card.Step{}); err == nil {
		return at.Doc, nil
	}
	return webPage{w.Runner}.document(ctx)
}
