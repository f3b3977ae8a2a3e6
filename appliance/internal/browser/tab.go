package browser

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"sync"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/profiler"
)

// Tab is one page with its frames.
type Tab struct {
	*Target
	// Index counts tabs in the order they opened, from 0.
	Index int

	mu      sync.Mutex
	place   Place
	closed  bool
	scripts int
	// expired is closed when the budget of virtual time in flight has run out.
	expired   chan struct{}
	clockMS   float64
	drag      *input.DragData
	dragBegan chan struct{}
	changes   int
	// frameMS is the time of the latest frame.
	frameMS float64
	finger  finger
}

// Place is where a tab is.
type Place struct {
	URL string
	// DocumentURL is where the document was loaded from, whatever its scripts
	// have made of the address since.
	DocumentURL string
	// Visit counts the documents that the tab has shown.
	Visit int
	// Moves counts the navigations of the tab and its frames that have ended, in whatever way.
	Moves int
	// Loading holds until the document's load event, and Parsed from
	// DOMContentLoaded on.
	Loading bool
	Parsed  bool
}

func newTab(t *Target, index int) *Tab {
	return &Tab{Target: t, Index: index, dragBegan: make(chan struct{}, 1), place: Place{URL: "about:blank", Parsed: true}}
}

// Place tells where the tab is.
func (t *Tab) Place() Place {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.place
}

// FrameID names the tab's top frame.
func (t *Tab) FrameID() string { return string(t.id) }

// Closed reports whether the tab is gone.
func (t *Tab) Closed() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.closed
}

func (t *Tab) update(change func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	change()
}

func (t *Tab) markClosed() {
	t.update(func() { t.closed = true })
	t.budgetExpired()
}

func (t *Tab) enable() []*call {
	s := t.session
	return append(observe(t.Target),
		send(s, page.Enable, page.EnableParams{}).call,
		send(s, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true}).call,
		send(s, input.SetInterceptDrags, input.SetInterceptDragsParams{Enabled: true}).call,
		send(s, page.SetInterceptFileChooserDialog, page.SetInterceptFileChooserDialogParams{Enabled: true}).call)
}

func (t *Tab) configure(setup Setup) []*call {
	s, env := t.session, setup.Environment
	width, height := int64(env.Viewport.Width), int64(env.Viewport.Height)
	calls := []*call{
		send(s, emulation.SetDeviceMetricsOverride, emulation.SetDeviceMetricsOverrideParams{
			Width: width, Height: height, ScreenWidth: width, ScreenHeight: height, DeviceScaleFactor: max(env.Device.Scale, 1), Mobile: env.Device.Mobile,
		}).call,
		send(s, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: env.TimeZone}).call,
		send(s, emulation.SetLocaleOverride, emulation.SetLocaleOverrideParams{Locale: env.Locale}).call,
		send(s, emulation.SetUserAgentOverride, emulation.SetUserAgentOverrideParams{
			UserAgent: env.UserAgent, AcceptLanguage: env.Locale, UserAgentMetadata: setup.clientHints(),
		}).call,
		send(s, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: env.ColorScheme}},
		}).call,
		t.setScript(setup.library()),
		t.setScript(setup.Script),
	}
	if env.Device.Touch {
		calls = append(calls, send(s, emulation.SetTouchEmulationEnabled, emulation.SetTouchEmulationEnabledParams{Enabled: true, MaxTouchPoints: 5}).call)
	}
	if setup.Coverage && t.counts() {
		calls = append(calls, send(s, profiler.Enable, cdp.Empty{}).call,
			send(s, profiler.StartPreciseCoverage, profiler.StartPreciseCoverageParams{}).call)
	}
	return append(calls, setup.Debugger.attach(t.Target)...)
}

// setScript adds the new script before it removes the old, so that no document
// goes without. Chromium numbers a session's scripts from 1, and that one, the library, stays.
func (t *Tab) setScript(source string) *call {
	t.mu.Lock()
	defer t.mu.Unlock()
	added := send(t.session, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: source})
	if t.scripts > 1 {
		send(t.session, page.RemoveScriptToEvaluateOnNewDocument, page.RemoveScriptToEvaluateOnNewDocumentParams{
			Identifier: page.ScriptIdentifier(strconv.Itoa(t.scripts)),
		})
	}
	t.scripts++
	return added.call
}

type pageEvent struct {
	FrameID        string `json:"frameId"`
	URL            string `json:"url"`
	NavigationType string `json:"navigationType"`
	Frame          struct {
		ID       string `json:"id"`
		Loader   string `json:"loaderId"`
		URL      string `json:"url"`
		Fragment string `json:"urlFragment"`
	} `json:"frame"`
}

func (t *Tab) handle(msg *cdproto.Message) {
	c := t.context
	onTop := func(change func(pageEvent)) {
		on(c, msg, func(e pageEvent) {
			if e.FrameID == string(t.id) {
				t.update(func() { change(e) })
			}
		})
	}
	switch msg.Method {
	case "Emulation.virtualTimeBudgetExpired":
		c.emit(TimeStopped{})
		t.budgetExpired()
	case "Page.frameNavigated":
		on(c, msg, t.navigated)
	case "Page.navigatedWithinDocument":
		onTop(func(e pageEvent) { t.place.URL = e.URL })
		t.moved()
	case "Page.javascriptDialogClosed":
		// Declining to leave ends a navigation too.
		on(c, msg, func(e page.EventJavascriptDialogClosed) {
			if !e.Result {
				t.moved()
			}
		})
	case "Page.frameStartedNavigating":
		on(c, msg, func(e pageEvent) {
			if !strings.HasSuffix(strings.ToLower(e.NavigationType), "samedocument") {
				c.emit(NavigationBegan{FrameID: e.FrameID, URL: e.URL})
			}
		})
	case "Page.windowOpen":
		on(c, msg, func(e pageEvent) { c.opening = e.URL })
	case "Page.frameStoppedLoading":
		onTop(func(pageEvent) { t.place.Loading, t.place.Parsed = false, true })
		t.moved()
		on(c, msg, func(e pageEvent) { c.emit(NavigationOver{FrameID: e.FrameID}) })
	case "Page.loadEventFired":
		t.update(func() { t.place.Loading = false })
	case "Page.domContentEventFired":
		t.update(func() { t.place.Parsed = true })
	case "Page.frameDetached":
		on(c, msg, func(e pageEvent) { c.emit(FrameGone{FrameID: e.FrameID}) })
	case "Page.javascriptDialogOpening":
		on(c, msg, func(e page.EventJavascriptDialogOpening) {
			c.emit(DialogOpened{Tab: t, Type: string(e.Type), Message: e.Message, Default: e.DefaultPrompt})
		})
	case "Page.fileChooserOpened":
		on(c, msg, func(e page.EventFileChooserOpened) { c.emit(ChooserOpened{Tab: t, input: e.BackendNodeID}) })
	case "Page.screencastFrame":
		on(c, msg, t.filmed)
	case "Input.dragIntercepted":
		on(c, msg, func(e input.EventDragIntercepted) {
			t.update(func() { t.drag = e.Data })
			select {
			case t.dragBegan <- struct{}{}:
			default:
			}
		})
	case "Inspector.targetCrashed":
		c.process.Abort(fmt.Errorf("%w: the page crashed its renderer, most often by running out of memory", ErrDied))
	}
}

func (t *Tab) navigated(e pageEvent) {
	top := e.Frame.ID == string(t.id)
	if top {
		t.update(func() {
			t.place = Place{URL: e.Frame.URL + e.Frame.Fragment, DocumentURL: e.Frame.URL, Visit: t.place.Visit + 1, Moves: t.place.Moves, Loading: true}
		})
	}
	t.moved()
	t.context.emit(Navigated{Tab: t, FrameID: e.Frame.ID, Loader: e.Frame.Loader, URL: e.Frame.URL, TopLevel: top})
}

// Departure is how a navigation began.
type Departure struct {
	// Failure is Chromium's name for why it did not.
	Failure string
	// NewDocument is set when one is on its way. Place may not tell of it yet.
	NewDocument bool
}

// Navigate returns once the answer for url has come.
func (t *Tab) Navigate(ctx context.Context, url string) (Departure, error) {
	result, err := send(t.session, page.Navigate, page.NavigateParams{URL: url}).wait(ctx)
	if err != nil || result.IsDownload {
		return Departure{}, err
	}
	return Departure{Failure: result.ErrorText, NewDocument: result.ErrorText == "" && result.LoaderID != ""}, nil
}

// ForgetHistory leaves only the present entry in the tab's history.
func (t *Tab) ForgetHistory(ctx context.Context) error {
	return send(t.session, page.ResetNavigationHistory, cdp.Empty{}).finish(ctx)
}

// BypassServiceWorkers sends the tab's requests straight to the network.
func (t *Tab) BypassServiceWorkers(ctx context.Context) error {
	return send(t.session, network.SetBypassServiceWorker, network.SetBypassServiceWorkerParams{Bypass: true}).finish(ctx)
}

// AnswerDialog closes the open dialog. It does not wait, so a listener may call it.
func (t *Tab) AnswerDialog(accept bool, text string) {
	send(t.session, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{Accept: accept, PromptText: text})
}

// Span is a part of a script, in UTF-16 units.
type Span struct {
	Start, End int
	Ran        bool
}

// Coverage lists, for each script's URL, its functions, outer before inner.
// Tabs share one renderer, and the first counts for all. Once it is closed, nothing is known.
func (t *Tab) Coverage(ctx context.Context) (map[string][]Span, error) {
	if t.Closed() {
		return nil, nil
	}
	taken, err := send(t.session, profiler.TakePreciseCoverage, cdp.Empty{}).wait(ctx)
	scripts := map[string][]Span{}
	for _, script := range taken.Result {
		for _, function := range script.Functions {
			r := function.Ranges[0]
			scripts[script.URL] = append(scripts[script.URL], Span{Start: int(r.StartOffset), End: int(r.EndOffset), Ran: r.Count > 0})
		}
	}
	return scripts, err
}
