package tabs

import (
	"context"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/intercept"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// World is a page's time and network: real in a capture, the card's in a replay.
// Steps are written once, against this.
type World interface {
	Start(ctx context.Context) error
	Close()
	Handle(browser.Event)
	Serve(intercept.Call)

	Now() card.Moment
	BeginStep(n int)
	// CatchUp waits until the page has what it had in the capture when step n began.
	CatchUp(ctx context.Context, n int) error
	// Settle waits for what the page can do without time passing.
	Settle(ctx context.Context) error
	// Tick draws one frame, with the picture of a tab if encoding is not nil.
	Tick(ctx context.Context, tab *browser.Tab, encoding *browser.Encoding) ([]byte, error)
	// Pass lets some time pass, at most up to untilMS.
	Pass(ctx context.Context, untilMS float64) error
	// Quiet waits up to limitMS for the answers that are on their way.
	Quiet(ctx context.Context, limitMS float64) error
	// Restless reports whether an element may be somewhere else in the next frame.
	Restless(ctx context.Context) (bool, error)
	// BeforeInput waits until the page has taken in the answers that it has been sent.
	BeforeInput(ctx context.Context) (waited bool, err error)
	// FillStorage runs work that writes to the page's storage, and needs its tasks to run.
	FillStorage(ctx context.Context, work func() error) error
	BeforePicture(ctx context.Context) error
	FullPage(ctx context.Context, tab *browser.Tab) ([]byte, error)

	// Fetch gives a script or a source map.
	Fetch(ctx context.Context, url string) ([]byte, error)
	Traffic(run *evidence.Run)
	// PageFailure is why the document that a tab last asked for did not come from its server, or nil.
	PageFailure() error
}
