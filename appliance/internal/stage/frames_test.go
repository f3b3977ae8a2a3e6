package stage_test

import (
	"strings"
	"testing"

	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

func restlessCard(t *testing.T, steps string) recording {
	s := newSite(t)
	serveGIF(s)
	s.page("/", `<style>@keyframes spin { to { rotate: 360deg } }</style><input><img src=/loop.gif width=40>
		<p style="animation: spin 1s linear infinite; width: 60px">spin</p><p id=count></p><div style="height: 1500px; background: linear-gradient(gold, teal)"></div>`,
		`let frames = 0; (function count() { $('#count').textContent = [frames++, document.getAnimations()[0].currentTime]; requestAnimationFrame(count); })();`)
	return s.capture(t, journey(t, steps)...)
}

func TestFullPage(t *testing.T) {
	t.Parallel()
	run := restlessCard(t, `{'action':'wait','ms':100}, {'action':'capture','full_page':true}, {'action':'wait','ms':100}, {'action':'capture'}`).
		replaysExactly(t, evidence.Options{})
	if whole, window := run.Frames[0], run.Frames[1]; whole.Height < 1500 || whole.Width != 640 || window.Height != 480 {
		t.Errorf("the frames are %+v", run.Frames)
	}
}

func TestTraceChangesNoFrame(t *testing.T) {
	t.Parallel()
	r := restlessCard(t, `{'action':'fill','selector':'input','value':'typed'}, {'action':'wait','ms':130}, {'action':'hover','selector':'img'}, {'action':'capture'}`)
	plain, traced := r.replay(t, evidence.Options{}), r.replay(t, evidence.Options{Trace: true})
	if hashes(plain) != hashes(traced) {
		t.Errorf("plain gave %s, traced %s", r.describe(t, plain), r.describe(t, traced))
	}
	for i, step := range traced.Steps {
		snapshot := must(card.ReadBlob(r.blobs, &card.Blob{SHA256: step.Snapshot}))(t)
		if step.Picture == "" || !strings.Contains(string(snapshot), "typed") {
			t.Errorf("step %d has picture %q and snapshot %s", i+1, step.Picture, snapshot)
		}
	}
}
