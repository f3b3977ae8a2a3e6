package stage_test

import (
	"bytes"
	"context"
	"errors"
	"image"
	_ "image/jpeg"
	"math"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/stage"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// awaitRed watches until the page's lower left corner is red.
func (p *person) awaitRed() {
	p.t.Helper()
	seen := errors.New("red")
	err := p.stage.Watch(p.patience(), func(picture []byte) error {
		decoded, _, err := image.Decode(bytes.NewReader(picture))
		if err != nil {
			return err
		}
		if r, g, _, _ := decoded.At(5, 470).RGBA(); r > 0xf000 && g < 0x1000 {
			return seen
		}
		return nil
	})
	if !errors.Is(err, seen) {
		p.t.Fatalf("the page did not turn red: %v", err)
	}
}

func TestViewers(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.page("/", rows(`<button id=grow style="transition: margin 300ms">Grow</button>`, `<button id=late>Late</button>`, `<button id=ask>Ask</button>`)+
		`<p style="margin: 400px 0 0; height: 100px; background: red">`,
		`$('#grow').onclick = () => { $('#grow').style.marginLeft = '100px'; setInterval(() => show(performance.now()), 50); };
		$('#late').onclick = () => setTimeout(() => { document.body.style.background = 'red'; }, 200);
		$('#ask').onclick = () => { if (confirm('Sure?')) fetch('/unrecorded').catch(() => {}); };`)
	options := s.options(nil)
	t.Run("a capture's viewer sees what a click does", func(t *testing.T) {
		st := must(engine.Capture(t.Context(), options))(t)
		defer st.Close()
		p := drive(t, st)
		p.click(1)
		p.awaitRed()
	})
	r := s.capture(t, journey(t, `{'action':'click','selector':'#grow'}, {'action':'wait','ms':100}, {'action':'capture'}, {'action':'wait','ms':90}, {'action':'capture'}`)...)
	open := func(t *testing.T) *stage.Stage {
		st := must(engine.Replay(t.Context(), stage.ReplayOptions{Card: r.card, Bodies: r.blobs, Blobs: r.blobs, Watchable: true}))(t)
		t.Cleanup(st.Close)
		return st
	}

	t.Run("watching changes neither the clock nor a frame", func(t *testing.T) {
		alone, st := r.replay(t, evidence.Options{}), open(t)
		ctx, leave := context.WithCancel(t.Context())
		first, left := make(chan struct{}), make(chan error)
		shown := sync.OnceFunc(func() { close(first) })
		go func() { left <- st.Watch(ctx, func([]byte) error { shown(); return nil }) }()
		<-first
		if err := st.Play(ctx, 1, nil); err != nil {
			t.Fatal(err)
		}
		if !bytes.HasPrefix(must(st.Shown(ctx))(t), []byte("\x89PNG")) {
			t.Error("what is shown is no PNG")
		}
		watched := play(t, st)
		leave()
		if err := <-left; !errors.Is(err, context.Canceled) {
			t.Errorf("the viewer left with %v", err)
		}
		if watched.PageMS != alone.PageMS || hashes(watched) != hashes(alone) {
			t.Errorf("watched: %v ms %s\nalone: %v ms %s", watched.PageMS, hashes(watched), alone.PageMS, hashes(alone))
		}
	})

	t.Run("a driven replay runs, asks and misses", func(t *testing.T) {
		p := drive(t, open(t))
		p.click(1)
		p.awaitRed()
		p.click(2)
		p.answer("confirm", "", nil)
		p.await("the miss", func(status model.LiveStatus) bool {
			return len(status.Misses) == 1 && status.Misses[0].URL == s.URL+"/unrecorded"
		})

		p.Pause(true)
		p.Send(model.LiveInput{Kind: model.InputPick})
		p.next()
		must(p.stage.Status(t.Context()))(t)
		before := p.stage.PageMS()
		p.Send(model.LiveInput{Kind: model.InputFrame})
		p.Stop()
		if moved := p.stage.PageMS() - before; math.Round(moved*1000) != float64(browser.FrameInterval.Microseconds()) {
			t.Errorf("one frame of a paused replay took %v ms", moved)
		}
	})

	t.Run("a page that stands still ends with one sharp picture", func(t *testing.T) {
		p := drive(t, open(t))
		var formats []string
		ctx, leave := context.WithCancel(p.patience())
		defer leave()
		go func() {
			for p.stage.PageMS() < 2500 && ctx.Err() == nil {
				<-time.After(10 * time.Millisecond)
			}
			leave()
		}()
		_ = p.stage.Watch(ctx, func(picture []byte) error {
			_, format, err := image.DecodeConfig(bytes.NewReader(picture))
			formats = append(formats, format)
			return err
		})
		if seen := strings.Join(formats, " "); !strings.HasSuffix("png jpeg png", seen) && seen != "png png" {
			t.Errorf("the viewer was sent %s", seen)
		}
	})

	t.Run("the wheel scrolls a replay", func(t *testing.T) {
		p := drive(t, open(t))
		p.Send(model.LiveInput{Kind: model.InputWheel, X: 400, Y: 300, DY: 1000})
		p.awaitRed()
	})

	t.Run("a new driver takes over, even at a dialog", func(t *testing.T) {
		st := open(t)
		first := drive(t, st)
		first.click(2)
		first.next()
		second := drive(t, st)
		second.click(1)
		second.awaitRed()
		if dialogs := must(st.Evidence(t.Context()))(t).Dialogs; first.Active() || len(dialogs) != 1 || dialogs[0].Accepted {
			t.Errorf("the first driver is active: %t; dialogs: %+v", first.Active(), dialogs)
		}
	})
}
