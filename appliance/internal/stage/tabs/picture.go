package tabs

import (
	"cmp"
	"context"

	"github.com/reprobox/reprobox/appliance/internal/browser"
)

// Draw draws one frame, with the picture of a tab if encoding is not nil, and shows it to viewers.
func (s *Set) Draw(ctx context.Context, tab *browser.Tab, encoding *browser.Encoding) ([]byte, error) {
	s.Screen.Follow(s.Shown())
	if encoding == nil && s.ForViewers() {
		tab, encoding = s.Shown(), &browser.Encoding{}
	}
	picture, err := s.World.Tick(ctx, tab, encoding)
	s.Screen.Show(picture)
	s.DrawnMS = s.World.Now().MS
	if err != nil {
		return nil, err
	}
	return picture, s.Passed(ctx)
}

// PictureOptions choose what a picture shows and its format.
type PictureOptions struct {
	JPEG bool
	// Quality is a JPEG's, from 1 to 100.
	Quality int
	// FullPage shows the whole page, always as a PNG.
	FullPage bool
}

// paintLimitMS is how long a document may keep its first paint back.
const paintLimitMS = 5000

// Picture draws a tab, once it has something to show.
func (s *Set) Picture(ctx context.Context, tab *browser.Tab, options PictureOptions) ([]byte, error) {
	if options.FullPage {
		return s.World.FullPage(ctx, tab)
	}
	var encoding browser.Encoding
	if options.JPEG {
		encoding.Quality = cmp.Or(options.Quality, 80)
	}
	var picture []byte
	drawn, err := s.Poll(ctx, paintLimitMS, func() (_ bool, err error) {
		picture, err = s.Draw(ctx, tab, &encoding)
		return len(picture) > 0, err
	})
	if err == nil && !drawn {
		return nil, Stop("the tab has drawn nothing")
	}
	return picture, err
}
