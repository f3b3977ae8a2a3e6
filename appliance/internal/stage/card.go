package stage

import (
	"context"
	"fmt"
	"slices"

	"github.com/reprobox/reprobox/appliance/internal/mcpapp"
	"github.com/reprobox/reprobox/appliance/internal/stage/journal"
	"github.com/reprobox/reprobox/appliance/internal/stage/tabs"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// Card ends a capture and returns its card, unredacted, with its blobs in
// CaptureOptions.Blobs. The caller gives it a name, a bug and a lineage.
// Nothing more can be done on the stage, so take its evidence first.
func (s *Stage) Card(ctx context.Context) (*card.Card, error) {
	c, err := s.capturing()
	if err != nil {
		return nil, err
	}
	return inTurn(ctx, s, c.finish)
}

func (c *capturing) finish(ctx context.Context) (*card.Card, error) {
	made, p := *c.card, &c.runner.Progress
	// What comes from here on followed the last step, and no step waits for it.
	if err := c.world.Quiet(ctx, tabs.QuietMS); err != nil {
		return nil, err
	}
	made.Journey, made.Origin = slices.Clone(p.Journey), c.mainOrigin()
	played := evidence.Run{Steps: p.Steps, Checks: p.Checks}
	for i := range p.Steps {
		made.Outcomes = append(made.Outcomes, played.Outcome(i))
	}
	for _, n := range p.Passwords {
		made.Redactions = append(made.Redactions, card.Redaction{Kind: "password", Name: fmt.Sprint("step ", n)})
	}
	if len(c.tabs.Browser.OpenTabs()) > 0 {
		if err := c.saveLastLook(ctx, &made); err != nil {
			return nil, err
		}
	}
	// The card must know all that the page does in a replay's closing stretch.
	const marginMS = 250
	if err := c.tabs.Wait(ctx, c.runner.ClosesAt()+marginMS-c.world.Now().MS); err != nil {
		return nil, err
	}
	made.Console = c.inspector().console(ctx)
	c.session.RecordMaps(ctx, made.Origin)
	if err := c.session.Finish(&made); err != nil {
		return nil, err
	}
	if err := c.server.Finish(&made, c.session.Ledger()); err != nil {
		return nil, err
	}
	if made.MCP != nil {
		// Only its steps draw a widget, so there is no state to restore.
		made.Origin, made.Final = mcpapp.WidgetOrigin, nil
	}
	if made.Final != nil {
		if err := c.keeper().SaveStorage(ctx, &made); err != nil {
			return nil, err
		}
	}
	return &made, nil
}

func (c *capturing) saveLastLook(ctx context.Context, made *card.Card) error {
	picture, err := c.tabs.Picture(ctx, c.tabs.Shown(), PictureOptions{})
	if err != nil {
		return err
	}
	if made.Picture, err = card.PutBytes(c.blobs, picture); err != nil {
		return err
	}
	return c.keeper().SaveView(ctx, made)
}

// mainOrigin is where the journey's pages ran. A sign-in on another site comes
// and goes, so it is the first page's origin if the first tab ended there too,
// and else the one in which most steps ended.
func (c *capturing) mainOrigin() string {
	visits := slices.DeleteFunc(c.journal.Visits(), func(v journal.Visit) bool { return !v.Main })
	if len(visits) == 0 {
		return tabs.Origin(c.card.URL)
	}
	last := visits[len(visits)-1].Origin
	if last == tabs.Origin(c.card.URL) {
		return last
	}
	best, ended := last, map[string]int{}
	for _, step := range c.runner.Steps {
		origin := tabs.Origin(step.URL)
		if ended[origin]++; origin != "" && ended[origin] > ended[best] {
			best = origin
		}
	}
	return best
}
