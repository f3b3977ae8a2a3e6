package browser

import (
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
)

// Filmed is a JPEG of a tab that has changed.
type Filmed struct {
	Tab     *Tab
	Picture []byte
}

// StartFilm has a tab of a real-time browser send Filmed events. It does not wait.
func (t *Tab) StartFilm(quality int) {
	send(t.session, page.StartScreencast, page.StartScreencastParams{Format: "jpeg", Quality: new(int64(quality))})
}

// StopFilm ends them.
func (t *Tab) StopFilm() { send(t.session, page.StopScreencast, cdp.Empty{}) }

func (t *Tab) filmed(e page.EventScreencastFrame) {
	send(t.session, page.ScreencastFrameAck, page.ScreencastFrameAckParams{SessionID: e.SessionID})
	t.context.emit(Filmed{Tab: t, Picture: e.Data})
}
