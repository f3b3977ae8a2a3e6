// Package widget talks to the host page of an MCP app on a stage.
package widget

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/mcpapp"
	"github.com/reprobox/reprobox/appliance/internal/page"
	"github.com/reprobox/reprobox/appliance/internal/stage/tabs"
	"github.com/reprobox/reprobox/cardstore/card"
)

const (
	// serverTimeoutMS is how long a step waits for an MCP server unless it says otherwise. It covers the server's start.
	serverTimeoutMS = 30_000
	// widgetRestMS is how long a widget must rest before a step that acted is over. It outlasts the usual debounce.
	widgetRestMS = 400
)

// Host is what a stage knows of the host page.
type Host struct {
	tabs *tabs.Set
	app  *card.MCPApp
	warn func(format string, args ...any)

	exchanges []mcpapp.Exchange
	// settled counts the exchanges that had all ended when the host was last asked.
	settled int
}

// NewHost aims the steps on a set of tabs at the widget, which is the page as far as a journey is concerned.
func NewHost(set *tabs.Set, app *card.MCPApp, warn func(format string, args ...any)) *Host {
	set.Root = mcpapp.WidgetFrame
	return &Host{tabs: set, app: app, warn: warn}
}

func (h *Host) hostPage(ctx context.Context) (*browser.Document, error) {
	host, err := h.tabs.Browser.Tabs()[0].Document(ctx, page.Script)
	if errors.Is(err, browser.ErrGone) {
		return nil, tabs.Stop("the host page is gone; see the run's requests for " + mcpapp.HostURL)
	}
	return host, err
}

// Call has the host call a tool or read a resource. begin runs just before that.
func (h *Host) Call(ctx context.Context, step card.Step, begin func()) error {
	host, err := h.hostPage(ctx)
	if err != nil {
		return err
	}
	begin()
	return mcpapp.Begin(ctx, host, step, h.settled)
}

// Look catches up on the host's exchanges. Its state names the first failure that is new.
func (h *Host) Look(ctx context.Context) (mcpapp.State, error) {
	host, err := h.hostPage(ctx)
	if err != nil {
		return mcpapp.State{}, err
	}
	state, err := mcpapp.Look(ctx, host, h.settled)
	if err != nil {
		return state, err
	}
	for i, x := range state.Exchanges {
		if known := h.settled + i; known >= len(h.exchanges) || !h.exchanges[known].Ended {
			state.Failure = cmp.Or(state.Failure, x.Failure())
		}
	}
	h.exchanges = append(h.exchanges[:h.settled], state.Exchanges...)
	for h.settled < len(h.exchanges) && h.exchanges[h.settled].Ended {
		h.settled++
	}
	return state, nil
}

// Await waits for the calls and the redraws that a step has set off. It
// returns a *mcpapp.Failure when the server fails one of them.
func (h *Host) Await(ctx context.Context, n int, step card.Step) error {
	limitMS, restMS := float64(cmp.Or(step.TimeoutMS, serverTimeoutMS)), float64(widgetRestMS)
	if step.Action.Watches() {
		limitMS, restMS = max(limitMS, serverTimeoutMS), 0
	}
	uncounted := mcpapp.Rules(h.app, step).Uncounted
	begun := h.tabs.World.Now().MS
	for stirredAt, before := begun, -1; ; {
		// On a busy machine a look takes long, and vouches only for the time before it.
		now := h.tabs.World.Now().MS
		if err := h.tabs.World.Settle(ctx); err != nil {
			return err
		}
		state, err := h.Look(ctx)
		if err != nil {
			return err
		} else if state.Failure != nil {
			return state.Failure
		}
		activity, waitingFor := state.Changes, ""
		for _, x := range h.exchanges {
			// Calls that may come any number of times cannot be waited out, unless the step makes them itself.
			switch counted := !slices.Contains(uncounted, x.Name()); {
			case !x.Ended && (counted || state.Busy != ""):
				waitingFor = cmp.Or(waitingFor, x.Describe())
			case counted:
				activity++
			}
		}
		busy := waitingFor != "" || state.Busy != ""
		if activity != before {
			before, stirredAt = activity, h.tabs.World.Now().MS
		}
		switch overdue := now >= stirredAt+limitMS; {
		case !busy && now >= stirredAt+restMS:
			return nil
		case overdue && waitingFor != "":
			return &mcpapp.Failure{Code: mcpapp.CodeTimeout, Message: fmt.Sprintf("the server gave no answer for %s in %g s; see its log, or raise timeout_ms", waitingFor, limitMS/1000)}
		case overdue && busy:
			return &mcpapp.Failure{Code: mcpapp.CodeBadWidget, Message: fmt.Sprintf("waited %g s for %s", limitMS/1000, state.Busy)}
		case stirredAt >= begun+limitMS:
			h.warn("step %d: the widget did not come to rest in %g s; if it polls, list that tool under compare.uncounted", n, limitMS/1000)
			return nil
		}
		until := stirredAt + restMS
		if busy {
			until = stirredAt + limitMS
		}
		if err := h.tabs.World.Pass(ctx, until); err != nil {
			return err
		}
	}
}
