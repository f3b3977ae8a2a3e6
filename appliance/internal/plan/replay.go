// Package plan turns a request into what a stage needs, and refuses at once all that can be
// known to be wrong without a browser.
package plan

import (
	"context"
	"errors"
	"net"
	"net/http"
	"reflect"
	"slices"

	"github.com/reprobox/reprobox/appliance/credentials"
	"github.com/reprobox/reprobox/appliance/fault"
	"github.com/reprobox/reprobox/appliance/internal/answer"
	"github.com/reprobox/reprobox/appliance/internal/redact"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/appliance/reach"
	"github.com/reprobox/reprobox/cardstore"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// Planner checks requests against the network, the credentials and the rules for secrets.
type Planner struct {
	network     *reach.Network
	credentials *credentials.Keeper
	rules       redact.Rules
}

func New(network *reach.Network, credentials *credentials.Keeper, rules redact.Rules) *Planner {
	return &Planner{network: network, credentials: credentials, rules: rules}
}

func refuseDial(context.Context, string, string) (net.Conn, error) {
	return nil, errors.New("options are being checked, and nothing may be dialled")
}

// CheckAnswers tries a card's remaps, and the routes, overlays and remaps of options.
func CheckAnswers(c *card.Card, bodies card.Blobs, options evidence.Options) error {
	options.App = ""
	if _, err := answer.New(answer.Config{Card: c, Bodies: bodies, Run: options, Dial: refuseDial}); err != nil {
		return fault.Invalidf(model.CodeBadOptions, "%v", err)
	}
	return nil
}

// CheckReplay refuses options that cannot work, and an app or a route that is down.
func (pl *Planner) CheckReplay(ctx context.Context, opened *cardstore.OpenedCard, req model.RunRequest) error {
	c, options := opened.Card, req.Options
	switch {
	case options.State && c.MCP != nil:
		return RefuseMCP(c, "whose widget only its steps can draw; run it without --state")
	case req.MCP != nil:
		return fault.Invalidf(model.CodeBadOptions, "an MCP server was named, but a replay takes its answers from the card; set live, or leave it out")
	case options.State && c.Final == nil:
		return fault.Invalidf(model.CodeBadOptions, "the card holds no final state: it was imported, or its steps were edited; run it without --state")
	case req.Profile != "" || len(req.Files) > 0:
		return fault.Invalidf(model.CodeBadOptions, "a profile and files are for a real backend, but a replay takes its answers from the card; set live, or leave them out")
	case len(req.Fills) > 0 && !slices.ContainsFunc(options.Routes, func(r evidence.Route) bool { return answer.LeadsToOwnServer(c, options.Routes, r) }):
		return fault.Invalidf(model.CodeBadOptions, "--fill types a real secret, which only a real backend needs; add --live, or a --route that sends the app's pages to your own server, or leave it out")
	case reflect.DeepEqual(options, evidence.Options{}):
		return nil
	}
	if err := CheckAnswers(c, opened, options); err != nil {
		return err
	}
	r, err := pl.network.For(req.Tunnel, options, nil)
	if err != nil {
		return err
	}
	defer r.Close()
	if err := r.Probe(ctx, options); err != nil {
		return err
	}
	if options.App != "" && !reach.IsURL(options.App) {
		return checkFolder(ctx, opened, options, r.App)
	}
	return nil
}

// checkFolder asks an app's folder for the card's first page.
func checkFolder(ctx context.Context, opened *cardstore.OpenedCard, options evidence.Options, app http.RoundTripper) error {
	source, err := answer.New(answer.Config{Card: opened.Card, Bodies: opened, App: app,
		Run: evidence.Options{App: options.App, CodePaths: options.CodePaths, DataPaths: options.DataPaths}})
	if err != nil {
		return fault.Invalidf(model.CodeBadOptions, "%v", err)
	}
	for _, e := range opened.Card.Exchanges {
		page := answer.Request{Method: e.Request.Method, URL: e.Request.URL, Kind: e.Kind, Header: http.Header{}}
		if e.Kind == card.KindDocument && source.IsCode(page) {
			if _, err := source.Answer(ctx, page); err != nil {
				return fault.Invalidf(model.CodeAppDown, "%v", err)
			}
			break
		}
	}
	return nil
}
