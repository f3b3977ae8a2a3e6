package stage

import (
	"context"
	"net/http"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/injected"
	"github.com/reprobox/reprobox/appliance/internal/intercept"
	"github.com/reprobox/reprobox/appliance/internal/stage/tabs"
)

// clocked is a replay's world in which the page's clocks follow those of the capture.
type clocked struct {
	tabs.World
	scripts *injected.Scripts
	browser *browser.Context
}

func (w clocked) BeginStep(n int) {
	w.World.BeginStep(n)
	input := w.scripts.Input(n, w.Now().MS)
	if input == "" {
		return
	}
	w.browser.SetScript(w.scripts.Document())
	var told []browser.Evaluation
	for _, realm := range w.browser.Realms() {
		if evaluation := realm.Start(input); !realm.Target.IsWorker() {
			told = append(told, evaluation)
		}
	}
	// Input takes another way to the page, and could overtake this. A page that hangs fails its step.
	for _, evaluation := range told {
		_ = evaluation.Result(context.Background(), nil)
	}
}

func (w clocked) Serve(call intercept.Call) {
	if navigates := call.Request.Header.Get("Upgrade-Insecure-Requests") != ""; navigates {
		call.Writer = timedAnswer{call.Writer, w}
	}
	w.World.Serve(call)
}

// timedAnswer tells a document where the clocks stand as its answer begins.
type timedAnswer struct {
	http.ResponseWriter
	world clocked
}

func (a timedAnswer) Unwrap() http.ResponseWriter { return a.ResponseWriter }

func (a timedAnswer) WriteHeader(status int) {
	if timing := a.world.scripts.ServerTiming(a.world.Now().MS); timing != "" {
		a.Header()["Server-Timing"] = append([]string{timing}, a.Header()["Server-Timing"]...)
	}
	a.ResponseWriter.WriteHeader(status)
}
