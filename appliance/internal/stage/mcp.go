package stage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/mcpapp"
	"github.com/reprobox/reprobox/appliance/internal/page"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

const (
	// serverTimeoutMS is how long a step waits for an MCP server unless it says otherwise. It covers the server's start.
	serverTimeoutMS = 30_000
	// widgetRestMS is how long a widget must rest before a step that acted is over. It outlasts the usual debounce.
	widgetRestMS = 400
)

// mcpHost is what a stage knows of the host page of an MCP app.
type mcpHost struct {
	// recording is nil when the calls are checked against nothing.
	recording *mcpapp.Recording
	exchanges []mcpapp.Exchange
	// settled counts the exchanges that had all ended when the host was last asked.
	settled int
}

// frozenCalls confines the app of an MCP app's replay, and returns what its calls are checked against.
func frozenCalls(o *ReplayOptions) (*mcpapp.Recording, error) {
	if o.Card.MCP == nil {
		return nil, nil
	}
	if o.App != nil {
		o.App = mcpapp.Confine(o.App, o.Card)
	}
	// Other answers rightly lead to other calls, such as a second try.
	if len(o.Run.Overlays)+len(o.Run.Routes) > 0 {
		return nil, nil
	}
	return mcpapp.NewRecording(o.Card, o.Bodies)
}

// inWidget aims a step at the widget, which is the page as far as a journey is concerned.
func (s *Stage) inWidget(step card.Step) card.Step {
	outermost, _, _ := strings.Cut(step.Frame, frameSeparator)
	if s.card.MCP != nil && step.Tab == 0 && !strings.HasSuffix(outermost, mcpapp.WidgetFrame) {
		step.Frame = strings.TrimSuffix(joinFrames(mcpapp.WidgetFrame, step.Frame), frameSeparator)
	}
	return step
}

func (s *Stage) hostPage(ctx context.Context) (*browser.Document, error) {
	host, err := s.browser.Tabs()[0].Document(ctx, page.Script)
	if errors.Is(err, browser.ErrGone) {
		return nil, stop("the host page is gone; see the run's requests for " + mcpapp.HostURL)
	}
	return host, err
}

func (s *Stage) callServer(ctx context.Context, a *attempt) error {
	if s.card.MCP == nil {
		return stop("this stage has no MCP server; name one in the scenario")
	}
	host, err := s.hostPage(ctx)
	if err != nil {
		return err
	}
	s.begin(a)
	return mcpapp.Begin(ctx, host, a.Step, s.mcp.settled)
}

// lookAtHost catches up on the host's exchanges. Its state names the first failure that is new.
func (s *Stage) lookAtHost(ctx context.Context) (mcpapp.State, error) {
	h := &s.mcp
	host, err := s.hostPage(ctx)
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

// awaitWidget waits for the calls and the redraws that a step has set off. It
// returns a *mcpapp.Failure when the server fails one of them.
func (s *Stage) awaitWidget(ctx context.Context, a *attempt) error {
	limitMS, restMS := float64(cmp.Or(a.TimeoutMS, serverTimeoutMS)), float64(widgetRestMS)
	if a.Action.Watches() {
		limitMS, restMS = max(limitMS, serverTimeoutMS), 0
	}
	uncounted := mcpapp.Rules(s.card.MCP, a.Step).Uncounted
	begun := s.world.Now().MS
	for stirredAt, before := begun, -1; ; {
		// On a busy machine a look takes long, and vouches only for the time before it.
		now := s.world.Now().MS
		if err := s.world.Settle(ctx); err != nil {
			return err
		}
		state, err := s.lookAtHost(ctx)
		if err != nil {
			return err
		} else if state.Failure != nil {
			return state.Failure
		}
		activity, waitingFor := state.Changes, ""
		for _, x := range s.mcp.exchanges {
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
			before, stirredAt = activity, s.world.Now().MS
		}
		switch overdue := now >= stirredAt+limitMS; {
		case !busy && now >= stirredAt+restMS:
			return nil
		case overdue && waitingFor != "":
			return &mcpapp.Failure{Code: mcpapp.CodeTimeout, Message: fmt.Sprintf("the server gave no answer for %s in %g s; see its log, or raise timeout_ms", waitingFor, limitMS/1000)}
		case overdue && busy:
			return &mcpapp.Failure{Code: mcpapp.CodeBadWidget, Message: fmt.Sprintf("waited %g s for %s", limitMS/1000, state.Busy)}
		case stirredAt >= begun+limitMS:
			s.warn("step %d: the widget did not come to rest in %g s; if it polls, list that tool under compare.uncounted", a.n, limitMS/1000)
			return nil
		}
		until := stirredAt + restMS
		if busy {
			until = stirredAt + limitMS
		}
		if err := s.world.Pass(ctx, until); err != nil {
			return err
		}
	}
}

// settleWidgetStep ends a step of an MCP app with its snapshot, also when the server has failed it.
func (s *Stage) settleWidgetStep(ctx context.Context, a *attempt) error {
	waited := s.awaitWidget(ctx, a)
	failure, failed := errors.AsType[*mcpapp.Failure](waited)
	if waited != nil && !failed {
		return waited
	}
	if err := s.keepWidget(ctx, a); err != nil || !failed {
		return err
	}
	a.result.ErrorCode = failure.Code
	return stop(failure.Error())
}

func (s *Stage) keepWidget(ctx context.Context, a *attempt) error {
	if err := s.settleStep(ctx, &a.result); err != nil {
		return err
	}
	// In real time one try may give no picture.
	if a.result.Picture == "" && s.capture != nil {
		picture, err := s.picture(ctx, s.shownTab(), PictureOptions{})
		if _, blank := errors.AsType[stop](err); err != nil && !blank {
			return err
		}
		if a.result.Picture, err = s.keep(picture); err != nil {
			return err
		}
	}
	// As a frame, the picture is compared with a baseline once one has been promoted.
	if size := s.card.Environment.Viewport; a.result.Picture != "" && a.Action != card.Capture {
		s.progress.frames = append(s.progress.frames, evidence.Frame{
			Name: fmt.Sprint("step-", a.n), SHA256: a.result.Picture, Step: a.n, Width: size.Width, Height: size.Height,
			Renderer: s.engine.renderer(s.slot).Fingerprint,
		})
	}
	return nil
}

// shownDocument is the document that a snapshot keeps: the widget's if one is drawn, and else the tab's.
func (s *Stage) shownDocument(ctx context.Context) (*browser.Document, error) {
	if s.card.MCP != nil {
		if at, err := s.scene(ctx, card.Step{}); err == nil {
			return at.doc, nil
		}
	}
	return s.shownTab().Document(ctx, page.Script)
}

// addCalls gives a run of an MCP app its calls, and checks them against the card's.
func (s *Stage) addCalls(ctx context.Context, run *evidence.Run) {
	if s.card.MCP == nil {
		return
	}
	if s.broken == nil {
		_, _ = s.lookAtHost(ctx) // Without it, the calls are those up to the last step.
	}
	journey := s.progress.journey
	// The network knows in which step each was sent, as it does for the card's exchanges.
	sentIn := map[string][]int{}
	for _, request := range run.Requests {
		sentIn[request.URL] = append(sentIn[request.URL], request.Step)
	}
	for _, x := range s.mcp.exchanges {
		n := s.world.Now().Step
		if steps := sentIn[x.URL]; len(steps) > 0 {
			n, sentIn[x.URL] = steps[0], steps[1:]
		}
		if call, is := x.Call(mcpapp.Cause(journey, n)); is {
			run.Calls = append(run.Calls, call)
		}
	}
	for _, blocked := range s.journal.blockedResources() {
		blocked.Step = mcpapp.Cause(journey, blocked.Step)
		run.Blocked = append(run.Blocked, blocked)
	}
	if s.mcp.recording != nil {
		s.checkCalls(run)
	}
}

func (s *Stage) checkCalls(run *evidence.Run) {
	recording := s.mcp.recording
	check := recording.Frozen
	if s.capture != nil {
		check = recording.Live
	}
	for i, step := range s.progress.steps {
		if step.Action.Watches() || step.Status != card.StepOK {
			continue
		}
		if !recording.Holds(i + 1) {
			run.Warnings = append(run.Warnings, fmt.Sprintf("step %d was not captured as it stands, so its calls were not checked; capture the journey again", i+1))
			continue
		}
		for _, c := range check(i+1, run.Calls) {
			if run.Checks = append(run.Checks, c); c.Status == evidence.Fail {
				run.Steps[i].Status = card.StepFailed
			}
		}
	}
	slices.SortStableFunc(run.Checks, func(a, b evidence.Check) int { return cmp.Compare(a.Step, b.Step) })
}
