package stage

import (
	"context"
	"slices"

	"github.com/reprobox/reprobox/appliance/internal/match"
	"github.com/reprobox/reprobox/appliance/internal/mcpapp"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// Card ends a capture and returns its card, unredacted, with its blobs in
// CaptureOptions.Blobs. The caller gives it a name, a bug and a lineage.
// Nothing more can be done on the stage, so take its evidence first.
func (s *Stage) Card(ctx context.Context) (*card.Card, error) {
	if s.capture == nil {
		return nil, &Error{CodeBadOptions, "only a capture makes a card, and this stage is a replay"}
	}
	var c card.Card
	err := s.do(ctx, func(ctx context.Context) error {
		c = *s.card
		p := &s.progress
		// What comes from here on followed the last step, and no step waits for it.
		if err := s.world.Quiet(ctx, actQuietMS); err != nil {
			return err
		}
		c.Journey, c.Console, c.Origin = slices.Clone(p.journey), s.console(ctx), s.mainOrigin()
		played := evidence.Run{Steps: p.steps, Checks: p.checks}
		for i := range p.steps {
			c.Outcomes = append(c.Outcomes, played.Outcome(i))
		}
		if len(s.browser.OpenTabs()) > 0 {
			if err := s.saveLastLook(ctx, &c); err != nil {
				return err
			}
		}
		if err := s.capture.Finish(&c); err != nil {
			return err
		}
		if c.MCP != nil {
			// Only its steps draw a widget, so there is no state to restore.
			c.Origin, c.Final = mcpapp.WidgetOrigin, nil
		}
		if c.Final == nil {
			return nil
		}
		return s.saveStorage(ctx, &c)
	})
	if err != nil {
		return nil, err
	}
	return &c, nil
}

// Ledger holds what the page of a capture has minted.
func (s *Stage) Ledger() *match.Ledger { return s.capture.Ledger() }

func (s *Stage) saveLastLook(ctx context.Context, c *card.Card) error {
	picture, err := s.picture(ctx, s.shownTab(), PictureOptions{})
	if err != nil {
		return err
	}
	if c.Picture, err = card.PutBytes(s.blobs, picture); err != nil {
		return err
	}
	return s.saveView(ctx, c)
}

// mainOrigin is where the journey's pages ran. A sign-in on another site comes
// and goes, so it is the first page's origin if the first tab ended there too,
// and else the one in which most steps ended.
func (s *Stage) mainOrigin() string {
	visits := slices.DeleteFunc(s.journal.visited(), func(v visit) bool { return !v.main })
	if len(visits) == 0 {
		return originOf(s.card.URL)
	}
	last := visits[len(visits)-1].origin
	if last == originOf(s.card.URL) {
		return last
	}
	best, steps := last, map[string]int{}
	for _, step := range s.progress.steps {
		origin := originOf(step.URL)
		if steps[origin]++; origin != "" && steps[origin] > steps[best] {
			best = origin
		}
	}
	return best
}
