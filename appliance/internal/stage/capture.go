package stage

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/tls"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/reprobox/reprobox/appliance/internal/answer"
	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/capture"
	"github.com/reprobox/reprobox/appliance/internal/injected"
	"github.com/reprobox/reprobox/appliance/internal/match"
	"github.com/reprobox/reprobox/appliance/internal/mcpapp"
	"github.com/reprobox/reprobox/appliance/internal/readings"
	"github.com/reprobox/reprobox/appliance/internal/seal"
	"github.com/reprobox/reprobox/appliance/internal/stage/driver"
	"github.com/reprobox/reprobox/appliance/internal/stage/recorder"
	"github.com/reprobox/reprobox/appliance/internal/stage/screen"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// CaptureOptions describe a stage that talks to a real backend in real time.
type CaptureOptions struct {
	URL string
	// MCP is set when URL is the host of an MCP app. A Recording then has its calls checked.
	MCP       *card.MCPApp
	Recording *mcpapp.Recording
	// Environment must be complete but for UserAgent.
	Environment card.Environment
	// Initial is restored before URL opens.
	Initial *card.State
	// Journey is what [Stage.Play] runs. Fill steps carry their real Value.
	Journey []card.Step
	// Files holds what upload steps send, in Blobs.
	Files map[string]card.Blob
	// Blobs takes bodies, frames and snapshots, none of them redacted.
	Blobs card.BlobStore
	// Dial reaches every server. Its error is shown to the user.
	Dial Dialer
	// Proxy chooses the proxy for a request; nil asks the environment.
	Proxy func(*http.Request) (*url.URL, error)
	// Certificates and Logins are for the origins that they are filed under, should those ask.
	Certificates map[string]tls.Certificate
	Logins       map[string]*url.Userinfo
	// AllowPage, when not nil, is asked before a tab opens a URL.
	AllowPage func(url string) error
	// Run gives Trace, Measure and Coverage for the stage's evidence.
	Run evidence.Options
	// App, when not nil, supplies the code of AppOrigin, as in a replay.
	App       http.RoundTripper
	AppOrigin string
	// AppExchanges, a card's, tell the paths that hold data from those that hold code.
	AppExchanges []card.Exchange
	// Server, when not nil, is started for the stage, and ended with it or with the failure to open it.
	Server *seal.Server
}

// capturing is the mode of a stage that talks to real servers, and makes a card.
type capturing struct {
	*Stage
	session *capture.Session
	film    *screen.Film
}

// Capture opens a URL against real servers. The stage outlives ctx.
func (e *Engine) Capture(ctx context.Context, o CaptureOptions) (_ *Stage, err error) {
	defer closeUnused(o.Server, &err)
	if err := card.CheckURL(o.URL); err != nil {
		return nil, &Error{CodeBadOptions, err.Error()}
	}
	draft := &card.Card{
		Format: card.Format, Source: card.SourceCapture, URL: o.URL, MCP: o.MCP, Origin: o.AppOrigin, Environment: o.Environment,
		Seed: rand.Text(), Journey: slices.Clone(o.Journey), Files: maps.Clone(o.Files), Initial: o.Initial,
	}
	var app *answer.Source
	if o.App != nil {
		run := evidence.Options{Live: true, App: cmp.Or(o.Run.App, "the app"), CodePaths: o.Run.CodePaths, DataPaths: o.Run.DataPaths}
		known := *draft
		known.Exchanges = o.AppExchanges
		if app, err = answer.New(answer.Config{Card: &known, Bodies: o.Blobs, Ledger: new(match.Ledger), Run: run, App: o.App, Now: time.Now}); err != nil {
			return nil, &Error{CodeBadOptions, err.Error()}
		}
	}
	if err := o.Server.Record(ctx, cmp.Or(o.AppOrigin, o.URL), draft.Seed, o.Blobs); err != nil {
		return nil, explain(err)
	}
	lease, err := e.browsers.RealTime(ctx)
	if err != nil {
		return nil, explain(err)
	}
	session := capture.New(capture.Options{
		Browser: lease.Context, Blobs: o.Blobs, Dial: o.Dial, Proxy: o.Proxy, Certificates: o.Certificates, AllowPage: o.AllowPage, App: app,
	})
	session.SignIn(o.Logins)
	o.Server.Follow(session.Now)
	draft.StartTime = session.StartTime.UTC().Truncate(time.Millisecond)
	draft.Environment.UserAgent = cmp.Or(draft.Environment.UserAgent, lease.Process.UserAgent)
	s := newStage(parts{
		lease: lease, world: session, scripts: injected.ForCapture(draft.Seed).Recording(), options: o.Run, card: draft, blobs: o.Blobs, files: o.Blobs,
		recording: o.Recording, check: o.Recording.Live, server: o.Server,
	})
	c := &capturing{Stage: s, session: session, film: screen.NewFilm(s.tabs.Screen, session.Tick, s.turns.ifIdle)}
	s.mode, s.closing.forApp = c, o.App != nil
	return s.start(ctx, c.open)
}

func (c *capturing) open(ctx context.Context) error {
	if err := c.tabs.Browser.UseCache(ctx); err != nil {
		return err
	}
	if err := c.keeper().RestoreStorage(ctx, c.card.Initial, 0); err != nil {
		return err
	}
	failure, err := c.tabs.Navigate(ctx, c.tabs.Shown(), c.card.URL)
	if err != nil {
		return err
	}
	if failure != "" {
		return &Error{CodeUnreachable, fmt.Sprintf("%s could not be opened: %s; check that its server is running and the address is right", c.card.URL, failure)}
	}
	return c.tabs.RestAndDraw(ctx)
}

// act adds the step to the journey, unless it stops.
func (c *capturing) act(ctx context.Context, step card.Step) (evidence.Step, error) {
	r := c.runner
	n := len(r.Steps) + 1
	result, err := r.Run(ctx, n, step, false)
	if err != nil || result.Status == card.StepStopped {
		c.world.BeginStep(n - 1)
		r.Passwords = slices.DeleteFunc(r.Passwords, func(marked int) bool { return marked == n })
		return result, err
	}
	r.Journey, r.Steps = slices.Insert(r.Journey, n-1, step), append(r.Steps, result)
	return result, nil
}

func (c *capturing) driving() driver.Mode   { return recorder.New(c.runner) }
func (c *capturing) shown() ([]byte, error) { return nil, nil }

func (c *capturing) status(status *model.LiveStatus) {
	for _, n := range c.runner.Passwords {
		step := c.runner.Journey[n-1]
		step.Value = new("••••••")
		status.Steps[n-1].Text = step.String()
	}
	for i, step := range status.Steps {
		if step.Action == card.Manual {
			status.Steps[i].Detail = "A replay stops here and waits for a person."
		}
		status.Steps[i].Removed = slices.Contains(c.runner.Removed, i+1)
	}
}

func (c *capturing) handle(event browser.Event) bool {
	frame, is := event.(browser.Filmed)
	if is {
		c.film.Take(frame)
	}
	return is
}

func (s *Stage) capturing() (*capturing, error) {
	if c, is := s.mode.(*capturing); is {
		return c, nil
	}
	return nil, &Error{CodeBadOptions, "only a capture makes a card, and this stage is a replay"}
}

// EndRecording takes a capture from its driver, and ends the journey with a
// picture, so that a replay waits for what the person waited for.
func (s *Stage) EndRecording(ctx context.Context) error {
	if _, err := s.capturing(); err != nil {
		return err
	}
	if d := s.driver.Load(); d != nil {
		d.Stop()
	}
	return s.turns.Do(ctx, recorder.New(s.runner).End)
}

// SignIn adds to a capture's [CaptureOptions.Logins].
func (s *Stage) SignIn(logins map[string]*url.Userinfo) { s.mode.(*capturing).session.SignIn(logins) }

// Recorded is the start and the traffic of a capture so far, unredacted. It waits for no step.
func (s *Stage) Recorded() *card.Card {
	return &card.Card{URL: s.card.URL, Initial: s.card.Initial, Exchanges: s.mode.(*capturing).session.Exchanges()}
}

// Removed numbers the steps of a capture that its person has taken out. Its card and its evidence still have them.
func (s *Stage) Removed(ctx context.Context) ([]int, error) {
	return inTurn(ctx, s, func(context.Context) ([]int, error) { return slices.Clone(s.runner.Removed), nil })
}

// Ledger holds what the page of a capture has minted.
func (s *Stage) Ledger() *match.Ledger { return s.mode.(*capturing).session.Ledger() }

// Readings holds what the page of a capture has read and drawn.
func (s *Stage) Readings() *readings.Log { return s.mode.(*capturing).session.Readings() }
