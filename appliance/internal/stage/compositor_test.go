package stage_test

import (
	"encoding/base64"
	"testing"

	"github.com/reprobox/reprobox/appliance/internal/stage"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// A run leaves most frames undrawn, and a watchable stage draws them all.
func TestUndrawnFramesChangeNoPicture(t *testing.T) {
	const tall = `<style>html { scroll-behavior: smooth }</style><div style="height: 3000px; background: linear-gradient(red, blue)"></div><input id=end>`
	gif := base64.StdEncoding.EncodeToString(loopingGIF())
	for name, a := range map[string]app{
		"a gif that is shown late": {
			markup: `<img src=/loop.gif width=90 hidden>`, script: `await pause(130); $('img').hidden = false;`,
		},
		"a gif as a background":    {markup: `<div style="height: 99px; background: url(data:image/gif;base64,` + gif + `)"></div>`},
		"a gif from a blob":        {markup: `<img width=90>`, script: `$('img').src = URL.createObjectURL(await (await fetch('/loop.gif')).blob());`},
		"a scroll by its offset":   {markup: tall, script: `await pause(99); document.documentElement.scrollTop = 2000;`},
		"a scroll to the focus":    {markup: tall, script: `await pause(99); $('#end').focus();`},
		"a scroll to a fragment":   {markup: tall, script: `await pause(99); location.hash = 'end';`},
		"a scroll by the keyboard": {markup: tall, steps: `{'action':'press','value':'PageDown'},`},
		"a view transition": {
			markup: `<style>::view-transition-group(root) { animation-duration: 2s }</style><h1>Before</h1>`,
			script: `await pause(99); document.startViewTransition(() => { $('h1').textContent = 'Afterwards'; });`,
		},
		"webgl that never clears": {
			markup: `<canvas></canvas>`,
			script: `const gl = $('canvas').getContext('webgl'); gl.enable(gl.SCISSOR_TEST); gl.clearColor(1, 0, 0, 1);
				requestAnimationFrame(function paint(time) { gl.scissor(time / 3, 9, 4, 99); gl.clear(gl.COLOR_BUFFER_BIT); requestAnimationFrame(paint); });`,
		},
		"a layer that blurs as it grows": {
			markup: `<p hidden style="will-change: transform; transform-origin: 0 0; width: 99px">Small print`,
			script: `await pause(60); $('p').hidden = false; await pause(60); $('p').style.scale = 3;`,
		},
		"a hover that follows the layout": {
			markup: `<style>p { height: 99px; margin: 0 } p:hover { background: red }</style><p id=one>One<p>Two`,
			script: `await once($('#one'), 'mouseover'); await pause(50); $('#one').remove();`,
			steps:  `{'action':'hover','selector':'#one'},`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t)
			s.page("/", a.markup, a.script)
			serveGIF(s)
			r := s.capture(t, journey(t, a.steps+`{'action':'wait','ms':290}, {'action':'capture'}`)...)
			drawn := must(engine.Replay(t.Context(), stage.ReplayOptions{Card: r.card, Bodies: r.blobs, Blobs: r.blobs, Watchable: true}))(t)
			defer drawn.Close()
			if all, few := play(t, drawn), r.replay(t, evidence.Options{}); hashes(all) != hashes(few) {
				t.Errorf("with every frame drawn %s, and without %s", r.describe(t, all), r.describe(t, few))
			}
		})
	}
}
