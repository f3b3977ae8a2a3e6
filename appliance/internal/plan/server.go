package plan

import (
	"cmp"
	"context"

	"github.com/reprobox/reprobox/appliance/internal/seal"
	"github.com/reprobox/reprobox/appliance/internal/stage"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/appliance/reach"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/internal/weburl"
)

// WithServer gives a replay the app's own server, once it is that replay's turn, and the secrets
// by which that server or a route's signs it in. open is as for [reach.Reach.Server].
func (pl *Planner) WithServer(ctx context.Context, o *stage.ReplayOptions, r *reach.Reach, backend model.Backend, open bool) (err error) {
	values := map[string]string{}
	if o.Run.Serve && o.Card.Server != nil {
		if values, err = pl.credentials.Session(ctx, o.Card); err != nil {
			return err
		}
	}
	if err := pl.addFills(ctx, values, o.Card.Journey, backend); err != nil {
		return err
	}
	if o.Secrets, err = seal.Swapping(values); err != nil {
		return err
	}
	o.Server, err = r.Server(ctx, o.Run, o.Run.App, open)
	return err
}

// addFills maps the stand-ins of the steps that the user named to their real text. What a card names by itself is not used.
func (pl *Planner) addFills(ctx context.Context, values map[string]string, journey []card.Step, backend model.Backend) error {
	steps := make([]card.Step, len(journey))
	for i, step := range journey {
		steps[i], steps[i].Env, steps[i].Credential = step, "", ""
	}
	filled, _, err := pl.credentials.WithRealText(ctx, steps, backend)
	if err != nil {
		return err
	}
	for _, fill := range backend.Fills {
		if standIn := journey[fill.Step-1].Value; standIn != nil {
			values[*standIn] = *filled[fill.Step-1].Value
		}
	}
	return nil
}

// aimAtServer settles whether a live stage starts the app's server. That server then renders
// the pages itself, at the app's address if there is one.
func (p *LivePlan) aimAtServer(req *Live) {
	o := &p.Options
	p.server = cmp.Or(req.Options.App, o.AppOrigin, o.URL)
	isLocal := reach.IsURL(p.server) && (weburl.IsLoopback(weburl.Host(p.server)) || weburl.Host(p.server) == "0.0.0.0")
	req.Options.Serve = o.MCP == nil && (req.Options.Serve || req.Serve && isLocal)
	req.Options.Live, o.Run.Serve = true, req.Options.Serve
}

// WithServer waits for the plan's turn with the app's server. open is as for [reach.Reach.Server].
func (p *LivePlan) WithServer(ctx context.Context, open bool) (err error) {
	o := &p.Options
	if o.Run.Serve && o.App != nil && weburl.IsLoopback(weburl.Host(o.AppOrigin)) {
		o.App, o.Dial = nil, p.Reach.DialApp(o.AppOrigin)
	}
	o.Server, err = p.Reach.Server(ctx, o.Run, p.server, open)
	return err
}
