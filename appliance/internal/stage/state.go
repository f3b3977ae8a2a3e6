package stage

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/intercept"
	"github.com/reprobox/reprobox/appliance/internal/page"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// originOf is empty for anything but an http or https URL.
func originOf(address string) string {
	u, err := url.Parse(address)
	if err != nil || (u.Scheme != "http" && u.Scheme != "https") {
		return ""
	}
	return u.Scheme + "://" + u.Host
}

// openBlank shows an empty page of an origin in the first tab, whose session storage is the one saved.
func (s *Stage) openBlank(ctx context.Context, origin string) (*browser.Document, error) {
	tab := s.browser.OpenTabs()[0]
	visit := tab.Place().Visit
	departure, err := tab.Navigate(ctx, originOf(origin)+intercept.BlankPath)
	if departure.Failure != "" {
		return nil, fmt.Errorf("reaching the storage of %s: %s", origin, departure.Failure)
	}
	if err != nil {
		return nil, err
	}
	if err := s.world.Settle(ctx); err != nil {
		return nil, err
	}
	var doc *browser.Document
	opened, err := s.poll(ctx, loadLimitMS, func() (_ bool, err error) {
		if place := tab.Place(); place.Visit == visit || place.Loading {
			return false, nil
		}
		doc, err = tab.Document(ctx, page.Script)
		return err == nil, err
	})
	if err == nil && !opened {
		err = fmt.Errorf("reaching the storage of %s: its blank page did not load", origin)
	}
	return doc, err
}

// restoreStorage gives the browser a state's cookies and storage.
func (s *Stage) restoreStorage(ctx context.Context, state *card.State) error {
	if state == nil {
		return nil
	}
	// The cookie jar keeps real time, so a replayed cookie gets the life it had left.
	shift := 0.0
	if s.capture == nil {
		shift = time.Since(s.card.StartTime).Seconds() - state.AtMS/1000
	}
	for _, cookie := range state.Cookies {
		if cookie.Expires > 0 {
			cookie.Expires += shift
		}
		if err := s.browser.SetCookie(ctx, cookie); err != nil {
			if s.slot.process.Err() != nil || ctx.Err() != nil {
				return err
			}
			s.warn("the cookie %s of %s could not be restored: %v", cookie.Name, cookie.Domain, err)
		}
	}
	for _, origin := range state.Origins {
		if originOf(origin.Origin) == "" {
			continue
		}
		doc, err := s.openBlank(ctx, origin.Origin)
		if err != nil {
			return err
		}
		if err := s.world.FillStorage(ctx, func() error { return page.RestoreStorage(ctx, doc, origin) }); err != nil {
			return fmt.Errorf("restoring the storage of %s: %w", origin.Origin, err)
		}
	}
	return nil
}

func (s *Stage) warn(format string, args ...any) {
	s.progress.warnings = append(s.progress.warnings, fmt.Sprintf(format, args...))
}

// routeRemap answers the saved route with the document that was showing it: a
// single-page app's routes were never asked of its server.
func routeRemap(c *card.Card) []card.Remap {
	route, _, _ := strings.Cut(c.Final.URL, "#")
	for i, x := range slices.Backward(c.Exchanges) {
		if x.Kind == card.KindDocument && x.Request.URL == c.Final.DocumentURL && x.Response != nil {
			return []card.Remap{{Pattern: "GET " + route, Exchange: i}}
		}
	}
	return nil
}

// openFinalState shows the card's saved state in place of its journey.
func (s *Stage) openFinalState(ctx context.Context) error {
	p, state := &s.progress, s.card.Final
	for _, step := range p.journey[:LastActing(p.journey)] {
		p.steps = append(p.steps, evidence.Step{Action: step.Action, Name: step.Name, Status: card.StepSkipped})
	}
	s.world.BeginStep(len(p.steps))
	if err := s.restoreStorage(ctx, state); err != nil {
		return err
	}
	doc, err := s.openBlank(ctx, state.URL)
	if err != nil {
		return err
	}
	if err := s.wait(ctx, state.AtMS-s.world.Now().MS); err != nil {
		return err
	}
	// A router reads history.state as it starts, and only a reload keeps that.
	address, _ := json.Marshal(state.URL)
	if err := doc.Eval(ctx, fmt.Sprintf("history.replaceState(null, '', %s)", address), nil); err != nil {
		return err
	}
	if len(state.HistoryState) > 0 {
		if err := page.RestoreHistoryState(ctx, doc, state.HistoryState); err != nil {
			return err
		}
	}
	if err := s.active.ForgetHistory(ctx); err != nil {
		return err
	}
	if err := doc.Eval(ctx, "location.reload()", nil); err != nil {
		return err
	}
	if err := s.settleStep(ctx, nil); err != nil {
		return err
	}
	return s.restoreView(ctx, *state)
}

// restoreView sets form values, focus and scroll as their elements appear.
func (s *Stage) restoreView(ctx context.Context, state card.State) error {
	if err := s.world.Quiet(ctx, actQuietMS); err != nil {
		return err
	}
	missing := page.Missing{Rest: state}
	_, err := s.poll(ctx, card.DefaultTimeoutMS, func() (bool, error) {
		doc, err := s.active.Document(ctx, page.Script)
		if err != nil {
			return false, err
		}
		latest, err := page.RestoreView(ctx, doc, missing.Rest)
		if err != nil {
			return false, err
		}
		missing = latest
		return len(missing.Problems) == 0, s.world.Settle(ctx)
	})
	if err != nil {
		return err
	}
	for _, problem := range missing.Problems {
		s.warn("saved state: %s", problem)
	}
	return s.settleStep(ctx, nil)
}

// saveView reads the route, the form values, the focus and the scroll offsets.
func (s *Stage) saveView(ctx context.Context, c *card.Card) error {
	tab := s.browser.OpenTabs()[0]
	_, err := s.poll(ctx, card.DefaultTimeoutMS, func() (bool, error) {
		doc, err := tab.Document(ctx, page.Script)
		if err != nil {
			return false, err
		}
		state, limitations, err := page.SaveView(ctx, doc)
		if err == nil {
			state.DocumentURL, state.AtMS = tab.Place().DocumentURL, s.world.Now().MS
			c.Final, c.Limitations = &state, append(c.Limitations, limitations...)
		}
		return err == nil, err
	})
	return err
}

// saveStorage reads the cookies and every origin's storage. It leaves the app's page to do so.
func (s *Stage) saveStorage(ctx context.Context, c *card.Card) (err error) {
	if c.Final.Cookies, err = s.browser.Cookies(ctx); err != nil {
		return err
	}
	var origins []string
	for _, v := range s.journal.visited() {
		origins = append(origins, v.origin)
	}
	slices.Sort(origins)
	s.journal.expectDialog(nil)
	if err := s.browser.OpenTabs()[0].BypassServiceWorkers(ctx); err != nil {
		return err
	}
	for _, origin := range slices.Compact(origins) {
		doc, err := s.openBlank(ctx, origin)
		if err != nil {
			return err
		}
		saved, limitations, err := page.SaveStorage(ctx, doc)
		if err != nil {
			return fmt.Errorf("saving the storage of %s: %w", origin, err)
		}
		c.Limitations = append(c.Limitations, limitations...)
		if len(saved.Local)+len(saved.Session)+len(saved.Databases) > 0 {
			c.Final.Origins = append(c.Final.Origins, saved)
		}
	}
	return nil
}
