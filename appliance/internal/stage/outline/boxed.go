package outline

import (
	"context"
	"image"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/page"
	"github.com/reprobox/reprobox/appliance/internal/stage/tabs"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// Boxed is the element that a person drew a box around. Its Box is in the tab's viewport.
type Boxed struct {
	page.Description
	Frame string
	Tab   int
	URL   string
}

// InBox finds, among the elements under a box, the one whose outline is most like it.
func InBox(ctx context.Context, tab *browser.Tab, box evidence.Box) (Boxed, error) {
	var best Boxed
	bestFit := -1.0
	for _, share := range [][2]float64{{.5, .5}, {.25, .5}, {.75, .5}, {.5, .25}, {.5, .75}, {.1, .1}, {.9, .9}} {
		x, y := float64(box.X)+share[0]*float64(box.Width), float64(box.Y)+share[1]*float64(box.Height)
		found, err := tabs.SpotAt(ctx, tab, x, y, false)
		if err != nil {
			return best, err
		}
		found.Box = found.BoxInTab()
		if fit := overlapShare(found.Box, box); fit > bestFit {
			best, bestFit = Boxed{Description: found.Description, Frame: found.Home.Frame}, fit
		}
	}
	best.Tab, best.URL = tab.Index, tab.Place().URL
	return best, nil
}

// overlapShare is the area that two boxes share, as a part of the area that they cover.
func overlapShare(a, b evidence.Box) float64 {
	both := image.Rect(a.X, a.Y, a.X+a.Width, a.Y+a.Height).Intersect(image.Rect(b.X, b.Y, b.X+b.Width, b.Y+b.Height))
	shared := both.Dx() * both.Dy()
	return float64(shared) / float64(max(a.Width*a.Height+b.Width*b.Height-shared, 1))
}
