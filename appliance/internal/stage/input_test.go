package stage_test

import (
	"bytes"
	"image/png"
	"strings"
	"testing"

	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

func TestWhatPeopleDo(t *testing.T) {
	t.Parallel()
	phone := card.Device{Scale: 3, Touch: true, Mobile: true}
	for name, test := range map[string]struct {
		markup, script, steps, want string
		device                      card.Device
	}{
		"type and paste": {
			markup: `<input type=email value=a><div contenteditable>x</div><textarea></textarea>`,
			script: `$('input').onkeyup = (e) => log(e.code + (e.shiftKey ? '^' : ''), e.target.value);
				$('div').oninput = (e) => log(e.target.textContent); $('div').onpaste = () => log('pasted');
				$('textarea').onpaste = (e) => { e.preventDefault(); log(e.clipboardData.getData('text')); }; $('textarea').oninput = () => log('inserted');`,
			steps: `{'action':'type','selector':'input','value':'bC'}, {'action':'type','selector':'div','value':'ā'},
				{'action':'paste','selector':'div','value':'yz'}, {'action':'paste','selector':'textarea','value':'taken'}`,
			want: "KeyB ab KeyC^ abC xā pasted xāyz taken",
		},
		"an editor that draws its own text": {
			markup: `<section><div style="height: 0"></div>Editor</section>`,
			script: `const context = $('div').editContext = new EditContext({ text: 'old' }); context.ontextupdate = () => log(context.text);`,
			steps:  `{'action':'fill','selector':'section','value':'new'}, {'action':'type','selector':'section','value':'!'}`,
			want:   "new new!",
		},
		"an editor that closes brackets": {
			markup: `<div>Editor</div>`,
			script: `const context = $('div').editContext = new EditContext({ text: 'old' }); context.ontextupdate = () => log(context.text + ')');
				$('div').onpaste = (e) => { context.updateText(context.selectionStart, context.selectionEnd, e.clipboardData.getData('text')); log(context.text); };`,
			steps: `{'action':'fill','selector':'div','value':'f('}`, want: "f(",
		},
		"history": {
			markup: `<a href=/?two>Two</a><button>Push</button>`,
			script: `const note = (word) => { sessionStorage.seen = (sessionStorage.seen ?? '') + word + ' '; $('#log').textContent = sessionStorage.seen; };
				note(location.search || 'one'); $('button').onclick = () => history.pushState(0, '', '/orders/7?tab=a'); onpopstate = () => note('pop');`,
			steps: `{'action':'click','selector':'a'}, {'action':'expect','url':'/?two'}, {'action':'back'}, {'action':'forward'}, {'action':'reload'},
				{'action':'click','selector':'button'}, {'action':'expect','url':'/orders/*'}, {'action':'back'}`,
			want: "one ?two one ?two ?two pop",
		},
		"buttons and modifiers": {
			markup: `<button>Row</button>`,
			script: `oncontextmenu = (e) => { e.preventDefault(); log('menu'); }; onauxclick = (e) => e.button === 1 && log('middle');
				onkeydown = (e) => log(e.key); onclick = (e) => log(e.shiftKey && e.altKey);`,
			steps: `{'action':'click','selector':'button','button':'right'}, {'action':'click','selector':'button','button':'middle'},
				{'action':'click','selector':'button','modifiers':['Shift','Alt']}`,
			want: "menu middle Shift Alt true",
		},
		"a canvas and a list": {
			markup: `<canvas style="position: absolute; top: 50px; left: 0"></canvas><div style="position: absolute; top: 300px; height: 90px; overflow: auto"><p style="height: 900px">List</div>`,
			script: `const c = $('canvas'), at = (e) => log(e.offsetX + ',' + e.offsetY); c.onmousedown = c.onmouseup = at;
				c.onwheel = (e) => { e.preventDefault(); at(e); log(e.deltaY, e.ctrlKey); }; $('div').onscroll = () => { show(performance.now()); log($('div').scrollTop); };`,
			steps: `{'action':'wheel','selector':'canvas','x':30,'y':40,'dy':-120,'modifiers':['Control']},
				{'action':'drag','selector':'canvas','x':50,'y':60,'to':{'selector':'canvas','x':200,'y':100}}, {'action':'wheel','selector':'div','dy':200}`,
			want: "30,40 -120 true 50,60 200,100 200",
		},
		"a phone": {
			markup: `<meta name=viewport content="width=device-width"><button style="margin: 40px">Menu</button><p style="touch-action: none; height: 99px">Swipe</p>`,
			script: `log(devicePixelRatio, innerWidth, matchMedia('(pointer: coarse)').matches);
				$('button').onclick = (e) => log(e.pointerType, e.detail); $('p').ontouchend = (e) => log(Math.round(e.changedTouches[0].clientX));`,
			steps: `{'action':'click','selector':'button'}, {'action':'click','selector':'button'}, {'action':'dblclick','selector':'button'},
				{'action':'drag','selector':'p','x':300,'y':9,'to':{'selector':'p','x':12,'y':9}}`,
			want: "3 640 true touch 1 touch 1 touch 1 touch 2 20", device: phone,
		},
		"a phone that shrinks its page": {
			markup: `<button style="margin-left: 800px">Far</button>`, script: `$('button').onclick = () => log(innerWidth);`,
			steps: `{'action':'click','selector':'button'}`, want: "980", device: phone,
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t)
			s.page("/", test.markup, test.script)
			options := s.options(append(journey(t, test.steps), logIs(test.want)))
			options.Environment.Device = test.device
			r := s.captureWith(t, options)
			run := r.replaysExactly(t, evidence.Options{})
			for _, picture := range []*card.Blob{r.card.Picture, {SHA256: run.Frames[0].SHA256}} {
				if size := must(png.DecodeConfig(bytes.NewReader(must(card.ReadBlob(r.blobs, picture))(t))))(t); size.Width != 640 || size.Height != 480 {
					t.Errorf("a picture is %d x %d", size.Width, size.Height)
				}
			}
		})
	}
}

func TestHistoryEndsWhereTheAppsDoes(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.page("/", "", "")
	r := s.capture(t)
	for action, want := range map[card.Action]string{card.Back: "no earlier page", card.Forward: "no later page"} {
		r.card.Journey = []card.Step{{Action: action}}
		if run := r.replay(t, evidence.Options{}); run.Status != evidence.Stopped || !strings.Contains(run.Reason, want) {
			t.Errorf("%s %s: %s", action, run.Status, run.Reason)
		}
	}
}
