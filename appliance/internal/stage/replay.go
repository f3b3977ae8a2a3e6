package stage

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/reprobox/reprobox/appliance/internal/answer"
	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/injected"
	"github.com/reprobox/reprobox/appliance/internal/match"
	"github.com/reprobox/reprobox/appliance/internal/mcpapp"
	"github.com/reprobox/reprobox/appliance/internal/replay"
	"github.com/reprobox/reprobox/appliance/internal/seal"
	"github.com/reprobox/reprobox/appliance/internal/sources"
	"github.com/reprobox/reprobox/appliance/internal/stage/driver"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// ReplayOptions describe a sealed stage on a card.
type ReplayOptions struct {
	Card *card.Card
	// Bodies holds the card's blobs.
	Bodies card.Blobs
	// Blobs takes frames, snapshots and downloads.
	Blobs card.BlobStore
	Run   evidence.Options
	// App supplies the code under test when Run.App is set.
	App http.RoundTripper
	// Debug, when not nil, is given the stage's source maps, and returns what looks into the page's scripts, or nil.
	Debug func(*sources.Mapper) *browser.Debugger
	// Control makes the captured code run on after its journey for as long as an app does.
	Control bool
	// Watchable keeps a picture of where the stage rests, for [Stage.Watch] and [Stage.Shown].
	Watchable bool
	// Dial reaches the servers of Run.Routes and nothing else.
	Dial Dialer
	// Server, when not nil, is started for the stage, and ended with it or with the failure to open it.
	Server *seal.Server
	// Secrets are for the app's own server, sealed or at the end of a route.
	Secrets answer.Secrets
}

// TraceShows reports whether the pictures of a trace could show in a replay's own
// frames: the compositor may keep a layer as it was rastered for an earlier picture.
func TraceShows(c *card.Card, run evidence.Options) bool {
	return run.Trace && c.MCP == nil && !drawsAll(c, run)
}

// drawsAll holds for a replay that reaches real servers, and so cannot be played twice, and for one with a
// wheel or a finger: the compositor routes those, by what it has learnt from the frames that it drew.
func drawsAll(c *card.Card, run evidence.Options) bool {
	return len(run.Routes) > 0 || c.Environment.Device.Touch || slices.ContainsFunc(c.Journey, func(step card.Step) bool { return step.Action == card.Wheel })
}

// replaying is the mode of a stage that a card answers.
type replaying struct {
	*Stage
	watchable bool
}

// sealed is the world of a replay. A document that the card lacks is a miss, with an error page of its own.
type sealed struct{ *replay.Player }

func (sealed) PageFailure() error { return nil }

// Replay opens a card, sealed, at its start or in its final state. The stage outlives ctx.
func (e *Engine) Replay(ctx context.Context, o ReplayOptions) (_ *Stage, err error) {
	defer closeUnused(o.Server, &err)
	if err := card.CheckURL(o.Card.URL); err != nil {
		return nil, &Error{CodeBadOptions, err.Error()}
	}
	run := o.Run
	if run.State {
		if o.Card.Final == nil || card.CheckURL(o.Card.Final.URL) != nil {
			return nil, &Error{CodeBadOptions, "the card has no saved final state; run its journey instead"}
		}
		if o.App == nil {
			run.Remaps = slices.Concat(run.Remaps, RouteRemap(o.Card))
		}
	}
	recording, err := frozenCalls(&o)
	if err != nil {
		return nil, err
	}
	ledger := new(match.Ledger)
	source, err := answer.New(answer.Config{Card: o.Card, Bodies: o.Bodies, Ledger: ledger, Run: run, App: o.App, Dial: o.Dial, Secrets: o.Secrets, Now: time.Now})
	if err != nil {
		return nil, &Error{CodeBadOptions, err.Error()}
	}
	if err := o.Server.Replay(ctx, o.Card, source); err != nil {
		return nil, explain(err)
	}
	own := *o.Card
	own.Files = maps.Clone(own.Files)
	lease, err := e.browsers.Sealed(ctx)
	if err != nil {
		return nil, explain(err)
	}
	player := replay.New(replay.Options{
		Card: o.Card, Source: source, Ledger: ledger, Browser: lease.Context, WithoutJourney: run.State, SameCode: !injected.Changed(run),
		Timeline: injected.OnTimeline(o.Card, run), Decisions: run.Decisions, DrawAll: o.Watchable || drawsAll(o.Card, run),
	})
	scripts := injected.ForReplay(source.Deployed(ctx)).Playing(o.Card, run)
	s := newStage(parts{
		lease: lease, world: clocked{sealed{player}, scripts, lease.Context}, scripts: scripts, options: o.Run, card: &own,
		blobs: o.Blobs, files: card.Layered{Top: o.Blobs, Base: o.Bodies}, recording: recording, check: recording.Frozen, server: o.Server,
	})
	s.closing = closing{withEvidence: !o.Watchable, forApp: (o.App != nil || o.Control) && !o.Watchable}
	if s.closing.forApp {
		s.runner.WatchLateData(player.OwedUntil)
	}
	if o.Debug != nil {
		s.debugger = o.Debug(s.mapper)
	}
	r := &replaying{Stage: s, watchable: o.Watchable}
	s.mode, s.tabs.ForViewers = r, r.forViewers
	return s.start(ctx, r.open)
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

// RouteRemap answers the saved route with the document that was showing it: a
// single-page app's routes were never asked of its server.
func RouteRemap(c *card.Card) []card.Remap {
	route, _, _ := strings.Cut(c.Final.URL, "#")
	for i, x := range slices.Backward(c.Exchanges) {
		if x.Kind == card.KindDocument && x.Request.URL == c.Final.DocumentURL && x.Response != nil {
			return []card.Remap{{Pattern: "GET " + route, Exchange: i}}
		}
	}
	return nil
}

// open shows the card's first page, or its saved state in place of its journey.
func (r *replaying) open(ctx context.Context) error {
	// The cookie jar keeps real time, so a replayed cookie gets the life it had left.
	cookieShift := func(saved *card.State) time.Duration {
		return time.Since(r.card.StartTime) - time.Duration(saved.AtMS*float64(time.Millisecond))
	}
	if r.options.State {
		r.runner.SkipActing()
		r.world.BeginStep(len(r.runner.Steps))
		return r.keeper().OpenFinal(ctx, r.card.Final, cookieShift(r.card.Final))
	}
	if saved := r.card.Initial; saved != nil {
		if err := r.keeper().RestoreStorage(ctx, saved, cookieShift(saved)); err != nil {
			return err
		}
	}
	if _, err := r.tabs.Navigate(ctx, r.tabs.Shown(), r.card.URL); err != nil {
		return err
	}
	return r.tabs.RestAndDraw(ctx)
}

// act leaves the journey as it is.
func (r *replaying) act(ctx context.Context, step card.Step) (evidence.Step, error) {
	p := &r.runner.Progress
	result, err := r.runner.Run(ctx, len(p.Journey)+len(p.Extra)+1, step, false)
	if err == nil {
		p.Extra = append(p.Extra, result)
	}
	return result, err
}

func (r *replaying) driving() driver.Mode      { return driver.Pacing(r.tabs) }
func (r *replaying) handle(browser.Event) bool { return false }

// forViewers has a watchable replay take a picture wherever it may come to rest, for viewers to come.
func (r *replaying) forViewers() bool {
	return r.tabs.Screen.Watched() || r.watchable && r.runner.MayRest()
}

func (r *replaying) shown() ([]byte, error) {
	if !r.watchable {
		return nil, nil
	}
	return r.tabs.Screen.PNG()
}

func (r *replaying) status(status *model.LiveStatus) {
	run := evidence.Run{Misses: status.Misses}
	r.world.Traffic(&run)
	status.Misses = run.Misses
}
