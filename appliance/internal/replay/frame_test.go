package replay

import (
	"testing"
	"time"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/schedule"
)

func TestATickIsOneOfTheBrowsersFrames(t *testing.T) {
	if tick := time.Duration(schedule.TickMS * float64(time.Millisecond)); tick != browser.FrameInterval {
		t.Errorf("a tick is %s and a frame %s", tick, browser.FrameInterval)
	}
}
