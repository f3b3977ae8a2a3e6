package browser

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/cdp/jsonv2"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"

	"github.com/reprobox/reprobox/cardstore/card"
)

// on decodes the few fields of an event that are needed. A lost event would
// leave a replay waiting or guessing, so one that does not decode ends the browser.
func on[E any](c *Context, msg *cdproto.Message, handle func(E)) {
	var event E
	if err := jsonv2.Unmarshal(msg.Params, &event, chromedp.DefaultUnmarshalOptions); err != nil {
		c.process.Abort(fmt.Errorf("%w: its event %s cannot be read: %w", ErrDied, msg.Method, err))
		return
	}
	handle(event)
}

func (c *Context) handle(msg *cdproto.Message) {
	type download struct {
		GUID  string `json:"guid"`
		URL   string `json:"url"`
		Name  string `json:"suggestedFilename"`
		State string `json:"state"`
	}
	switch msg.Method {
	case "Target.attachedToTarget":
		on(c, msg, c.attached)
	case "Target.detachedFromTarget":
		on(c, msg, func(e target.EventDetachedFromTarget) { c.detached(e.SessionID) })
	case "Browser.downloadWillBegin":
		on(c, msg, func(e download) { c.emit(DownloadStarted{ID: e.GUID, URL: e.URL, Name: e.Name}) })
	case "Browser.downloadProgress":
		on(c, msg, func(e download) {
			if e.State == "completed" {
				c.takeDownload(e.GUID)
			}
			if e.State != "inProgress" {
				c.emit(DownloadEnded{ID: e.GUID, Complete: e.State == "completed"})
			}
		})
	default:
		c.mu.Lock()
		t := c.targets[msg.SessionID]
		c.mu.Unlock()
		switch domain, _, _ := strings.Cut(string(msg.Method), "."); {
		case t == nil:
		case t.session.conn.gate.debugging.Load() && c.currentSetup().Debugger.handle(t, msg):
		case domain == "Network":
			t.noteCached(msg)
			t.handleNetwork(msg)
		case domain == "Runtime":
			t.handleRuntime(msg)
		case t.IsWorker():
			t.handleWorker(msg)
		default:
			t.tab.handle(msg)
		}
	}
}

func (t *Target) handleWorker(msg *cdproto.Message) {
	switch msg.Method {
	case "Debugger.paused":
		t.workerPaused()
	case "Inspector.targetCrashed":
		// A service or shared worker that stopped keeps its session.
		t.context.dropRealms(func(r *Realm) bool { return r.Target == t })
		t.session.conn.abandon(t.session.id)
		t.context.emit(TargetGone{Target: t})
	case "Inspector.targetReloadedAfterCrash":
		t.startWorker()
	}
}

func (t *Target) handleRuntime(msg *cdproto.Message) {
	c := t.context
	switch msg.Method {
	case "Runtime.bindingCalled":
		on(c, msg, func(e runtime.EventBindingCalled) {
			c.emit(Told{Target: t, Realm: t.realm(e.ExecutionContextID), Payload: e.Payload})
		})
	case "Runtime.consoleAPICalled":
		on(c, msg, t.consoleCalled)
	case "Runtime.exceptionThrown":
		on(c, msg, func(e runtime.EventExceptionThrown) {
			c.emit(Logged{Entry: uncaught(e.ExceptionDetails), ErrorID: int(e.ExceptionDetails.ExceptionID)})
		})
	case "Runtime.exceptionRevoked":
		on(c, msg, func(e runtime.EventExceptionRevoked) { c.emit(ErrorHandled{ErrorID: int(e.ExceptionID)}) })
	case "Runtime.executionContextCreated":
		on(c, msg, func(e runtime.EventExecutionContextCreated) {
			var frame struct {
				IsDefault bool   `json:"isDefault"`
				FrameID   string `json:"frameId"`
			}
			if json.Unmarshal(e.Context.AuxData, &frame) == nil && frame.IsDefault && !t.IsWorker() {
				c.addRealm(&Realm{Target: t, frameID: frame.FrameID, id: e.Context.ID, uniqueID: e.Context.UniqueID})
			}
		})
	case "Runtime.executionContextDestroyed":
		on(c, msg, func(e runtime.EventExecutionContextDestroyed) {
			c.dropRealms(func(r *Realm) bool { return r.uniqueID == e.ExecutionContextUniqueID })
		})
	case "Runtime.executionContextsCleared":
		c.dropRealms(func(r *Realm) bool { return r.Target == t })
	}
}

type networkEvent struct {
	ID      string `json:"requestId"`
	Loader  string `json:"loaderId"`
	FrameID string `json:"frameId"`
	Type    string `json:"type"`
	URL     string `json:"url"`
	Request struct {
		URL      string            `json:"url"`
		Method   string            `json:"method"`
		Headers  map[string]string `json:"headers"`
		PostData string            `json:"postData"`
	} `json:"request"`
	Response struct {
		Status int `json:"status"`
	} `json:"response"`
	DataLength int64   `json:"dataLength"`
	ErrorText  string  `json:"errorText"`
	Epoch      float64 `json:"wallTime"`
}

var kinds = map[string]card.Kind{
	"Document": card.KindDocument, "Script": card.KindScript, "Stylesheet": card.KindStylesheet, "Image": card.KindImage,
	"Font": card.KindFont, "Media": card.KindMedia, "TextTrack": card.KindMedia, "Fetch": card.KindFetch, "XHR": card.KindXHR,
	"EventSource": card.KindEventSource, "Preflight": card.KindPreflight, "Ping": card.KindBeacon, "CSPViolationReport": card.KindBeacon,
}

func (t *Target) handleNetwork(msg *cdproto.Message) {
	emit := func(translate func(networkEvent) Event) {
		on(t.context, msg, func(e networkEvent) { t.context.emit(translate(e)) })
	}
	switch msg.Method {
	case "Network.requestWillBeSent":
		emit(t.loadStarted)
	case "Network.webSocketCreated":
		emit(func(e networkEvent) Event {
			return LoadStarted{ID: e.ID, Target: t, Method: http.MethodGet, URL: e.URL, Kind: card.KindWebSocket}
		})
	case "Network.responseReceivedExtraInfo":
		emit(func(e networkEvent) Event { return HeadPassed{ID: e.ID} })
	case "Network.responseReceived", "Network.webSocketHandshakeResponseReceived":
		emit(func(e networkEvent) Event { return LoadAnswered{ID: e.ID, Status: e.Response.Status} })
	case "Network.dataReceived":
		emit(func(e networkEvent) Event { return LoadAdvanced{ID: e.ID, Bytes: e.DataLength} })
	case "Network.loadingFinished", "Network.loadingFailed", "Network.webSocketClosed":
		emit(func(e networkEvent) Event { return LoadEnded{ID: e.ID, Error: e.ErrorText} })
	case "Network.webSocketFrameSent", "Network.webSocketFrameReceived":
		emit(func(e networkEvent) Event {
			return SocketMessage{ID: e.ID, Sent: msg.Method == "Network.webSocketFrameSent"}
		})
	}
}

func (t *Target) loadStarted(e networkEvent) Event {
	kind, known := kinds[e.Type]
	if !known {
		kind = card.KindOther
	}
	header := make(http.Header, len(e.Request.Headers))
	for name, value := range e.Request.Headers {
		header.Set(name, value)
	}
	return LoadStarted{
		ID: e.ID, Target: t, Method: e.Request.Method, URL: e.Request.URL, Header: header, Body: e.Request.PostData, Kind: kind,
		TopLevel: kind == card.KindDocument && e.FrameID == string(t.id), FrameID: e.FrameID, Loader: e.Loader, At: epochTime(e.Epoch),
	}
}
