package stage_test

import (
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/reprobox/reprobox/appliance/internal/stage"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// recorded lets a person use a site, and demands that the card's replay logs want, as the page did.
func recorded(t *testing.T, s *site, want string, use func(*person), steps ...string) *card.Card {
	t.Helper()
	return recordedWith(t, s, s.options(nil), want, use, steps...)
}

func recordedWith(t *testing.T, s *site, options stage.CaptureOptions, want string, use func(*person), steps ...string) *card.Card {
	t.Helper()
	st := must(engine.Capture(t.Context(), options))(t)
	defer st.Close()
	p := drive(t, st)
	use(p)
	p.Stop()
	for range len(p.events) {
		t.Errorf("the stage also told %+v", <-p.events)
	}
	if check := must(st.Act(t.Context(), logIs(want)))(t).Check; check.Status != evidence.Pass {
		t.Errorf("the page logged %q, want %q", check.Actual, want)
	}
	r := recording{card: must(st.Card(t.Context()))(t), blobs: options.Blobs.(*card.MemoryBlobs)}
	s.sealed.Store(true)
	var got []string
	for _, step := range r.card.Journey[:len(r.card.Journey)-1] {
		got = append(got, step.String())
	}
	if !slices.Equal(got, steps) {
		t.Fatalf("recorded\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(steps, "\n"))
	}
	r.card.Name, r.card.Lineage = "test", card.NewLineage()
	must(card.Write(io.Discard, r.card, r.blobs))(t)
	run := r.replay(t, evidence.Options{})
	for i, outcome := range r.card.Outcomes {
		if run.Steps[i].Status != outcome.Status || len(run.Misses) > 0 {
			t.Fatalf("step %d was %s; the replay %s: %s\nmisses: %+v", i+1, outcome.Status, run.Status, run.Reason, run.Misses)
		}
	}
	return r.card
}

func TestRecordKeyboard(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.slow()
	s.page("/", `<form>`+rows(`<input aria-label=Name>`, `<input type=password aria-label=Secret maxlength=6>`, `<textarea aria-label=Note></textarea>`,
		`<input aria-label=Tags id=tags>`, `<button>Send</button>`)+`</form>`,
		`$('#tags').oninput = ({ target }) => { if (target.value.endsWith(',')) { log(target.value); target.value = ''; } };
		$('form').onsubmit = async (event) => { event.preventDefault(); log(...[...event.target.elements].map((e) => e.value.length), await text('/slow?ms=5')); };`)
	c := recorded(t, s, "red, 6 6 3 0 0 5", func(p *person) {
		p.click(0)
		p.write("Adx")
		p.press(0, "Backspace", "a", "Home", "End", " ")
		p.Send(model.LiveInput{Kind: model.InputCompose, Text: "にほ"})
		p.Send(model.LiveInput{Kind: model.InputText, Text: "日本"})
		p.press(0, "Tab")
		p.write("hunter2")
		p.press(0, "Tab", "a", "Enter", "b", "Tab")
		p.write("red,")
		p.press(0, "Dead", "Enter")
		p.await("the password's step", func(status model.LiveStatus) bool {
			return len(status.Steps) > 4 && status.Steps[3].Text == `type textbox "Secret" with "••••••"`
		})
	},
		`click textbox "Name"`, `fill textbox "Name" with "Ada 日本"`, `press textbox "Name" "Tab"`,
		`type textbox "Secret" with "hunter"`, `press textbox "Secret" "Tab"`, `type textbox "Note" with "a\nb"`, `press textbox "Note" "Tab"`,
		`type textbox "Tags" with "red"`, `press textbox "Tags" ","`, `press textbox "Tags" "Enter"`)
	if want := []card.Redaction{{Kind: "password", Name: "step 4"}}; !slices.Equal(c.Redactions, want) {
		t.Errorf("redactions are %+v, want %+v", c.Redactions, want)
	}
}

func TestRecordControls(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.page("/", rows(`<label><input type=checkbox hidden>Gift</label>`, `<select aria-label=Size><option>S<option value=l>Large</select>`,
		`<input type=date aria-label=Day>`, `<input type=range aria-label=Volume max=2>`, `<button id=ask>Ask</button>`,
		`<button id=attach>Attach</button><input type=file name=doc hidden>`),
		`onchange = async ({ target }) => log(target.files ? await target.files[0].text() : target.type === 'checkbox' ? target.checked : target.value);
		$('#ask').onclick = () => log(prompt('Name?')); $('#attach').onclick = () => $('[type=file]').click();`)
	recorded(t, s, "true false l 2026-03-01 2 Ada hello", func(p *person) {
		p.clickAt(150, 0, 2)
		p.click(1)
		if asked := p.answer("popup", "l", nil); len(asked.Popup.Options) != 2 || asked.Popup.Options[1].Label != "Large" {
			t.Errorf("the select offers %+v", asked.Popup)
		}
		p.click(2)
		p.answer("popup", "2026-03-01", nil)
		p.drag(150, 3, 295, 3)
		p.click(4)
		p.answer("prompt", "Ada", nil)
		p.click(5)
		p.answer("file", "note.txt", []byte("hello"))
	},
		`check label input`, `uncheck label input`, `select combobox "Size" "l"`, `fill textbox "Day" with "2026-03-01"`, `fill slider "Volume" with "2"`,
		`click button "Ask"`, `click button "Attach"`, `upload input[name="doc"] "note.txt"`)
}

func TestRecordPointer(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.page("/", `<style>li button { visibility: hidden } li:hover button { visibility: visible }</style>`+rows(
		`<button id=more>More</button>`, `<li style="display: flex"><span style="flex: 1">Milk</span><button id=remove style="flex: 1">Remove</button></li>`,
		`<p id=parcel draggable=true>Parcel</p>`, `<p id=bin>Bin</p>`, `<canvas height=40></canvas>`,
		`<div id=backdrop style="padding: 0 100px"><button id=inner style="width: 100%; height: 100%">Inner</button></div>`, `<p style="line-height: 40px">Some words to select</p>`),
		`onclick = ({ target, offsetX }) => { if (target.id) log(target.id); else if (target.localName === 'canvas') log(offsetX); }; ondblclick = () => log('twice');
		$('#parcel').ondragstart = (event) => event.dataTransfer.setData('text', 'dropped');
		$('#bin').ondragover = (event) => event.preventDefault(); $('#bin').ondrop = (event) => log(event.dataTransfer.getData('text'));`)
	recorded(t, s, "more more twice more remove dropped 30 backdrop", func(p *person) {
		p.clickAt(150, 0, 3)
		p.mouse(model.InputMove, 50, 1, 0)
		p.clickAt(250, 1, 1)
		p.drag(150, 2, 150, 3)
		p.clickAt(30, 4, 1)
		p.clickAt(20, 5, 1)
		p.drag(2, 6, 100, 6)
	},
		`dblclick button "More"`, `click button "More"`, `hover text "Milk"`, `click button "Remove"`, `drag text "Parcel" to text "Bin"`,
		`click canvas at 30, 20`, `click #backdrop at 20, 20`)
}

func TestRecordFramesTabsAndScrolls(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.page("/inner", rows(`<input aria-label=Code>`), `$('input').onchange = () => top.postMessage($('input').value, '*');`)
	s.page("/popup", rows(`<button>Allow</button>`), `$('button').onclick = () => { opener.postMessage('allowed', '*'); close(); }; console.error('ready');`)
	s.page("/", rows(`<button>Open</button>`, `<iframe id=pay style="border: 0" src="`+s.Other+`/inner"></iframe>`,
		`<div id=list style="overflow: auto"><p style="height: 400px">List</p></div>`)+`<p style="height: 2000px">`,
		`$('button').onclick = () => open('/popup'); onmessage = ({ data }) => log(data);
		$('#list').onscroll = () => { if ($('#list').scrollTop === 100) log('list'); }; onscroll = () => { if (scrollY === 300) log('page'); };`)
	lastIs := func(text string) func(model.LiveStatus) bool {
		return func(status model.LiveStatus) bool {
			return len(status.Steps) > 0 && status.Steps[len(status.Steps)-1].Text == text
		}
	}
	recorded(t, s, "42 allowed list page", func(p *person) {
		p.click(1)
		p.write("42")
		p.click(0)
		p.await("the popup", func(status model.LiveStatus) bool { return status.Tab == 1 && len(status.Errors) == 1 })
		p.click(0)
		p.await("its end", func(status model.LiveStatus) bool { return len(status.Tabs) == 2 && status.Tab == 0 })
		p.Send(model.LiveInput{Kind: model.InputWheel, X: 150, Y: 100, DY: 100})
		p.await("the list", lastIs("scroll #list to x 0, y 100"))
		p.Send(model.LiveInput{Kind: model.InputWheel, X: 400, Y: 300, DY: 300})
		p.await("the page", lastIs("scroll to x 0, y 300"))
	},
		`click textbox "Code" in frame #pay`, `type textbox "Code" with "42" in frame #pay`, `click button "Open"`, `click button "Allow" in tab 1`,
		`scroll #list to x 0, y 100`, `scroll to x 0, y 300`)
}

func TestRecordChecksAndRefusals(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.page("/", rows(`<h2 class=total>NaN</h2>`, `<canvas height=40></canvas>`), `oncontextmenu = () => log('menu');`)
	c := recorded(t, s, "menu", func(p *person) {
		p.Send(model.LiveInput{Kind: model.InputPick, X: 20, Y: 15})
		picked := p.next().Picked
		if picked == nil || picked.Text != "NaN" {
			t.Fatalf("picked %+v", picked)
		}
		picked.Step.Text = new("$42.00")
		p.Send(model.LiveInput{Kind: model.InputAdd, Step: &picked.Step})
		for _, bad := range []model.LiveInput{
			{Kind: "levitate"}, {Kind: model.InputDown, Button: "fourth"}, {Kind: model.InputGoto, Text: "file:///etc/hosts"},
			{Kind: model.InputAdd}, {Kind: model.InputAdd, Step: &card.Step{Action: card.Expect}}, {Kind: model.InputAdd, Step: &card.Step{Action: card.Wait, MS: 1}},
		} {
			if p.Send(bad); p.next().Refusal == "" {
				t.Errorf("%+v was not refused", bad)
			}
		}
		p.drag(20, 1, 200, 1)
		p.Send(model.LiveInput{Kind: model.InputDown, X: 20, Y: 15, Button: "right"})
	},
		`expect h2.total text "$42.00"`, `drag canvas at 20, 20 to canvas at 200, 20`, `click heading "NaN" with the right button`)
	if c.Outcomes[0].Status != card.StepFailed || c.Journey[0].TimeoutMS != 0 {
		t.Errorf("the check is %+v, and went %+v", c.Journey[0], c.Outcomes[0])
	}
	if want := int(c.Outcomes[1].StartMS - c.Outcomes[0].EndMS); c.Journey[1].PauseMS != want {
		t.Errorf("the pause before step 2 is %d ms, want %d", c.Journey[1].PauseMS, want)
	}
}

func TestRecordKeysAsThePageHeardThem(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.text("/find", "found")
	s.page("/", rows(`<input aria-label=City value=Ro>`, `<input aria-label=Code value=old>`, `<input aria-label=List id=list>`),
		`$('input').onkeyup = async ({ key, target }) => { if (key === 'g' && await text('/find?q=' + target.value)) log(target.value); };
		$('#list').onpaste = (event) => { event.preventDefault(); log(event.clipboardData.getData('text')); };
		$('[value=old]').onchange = ({ target }) => log(target.value);`)
	recorded(t, s, "Rig new a,b", func(p *person) {
		p.click(0)
		p.press(0, "Backspace", "i", "x", "Backspace", "g")
		p.see("Rig")
		p.press(0, "Tab", "n", "e", "w", "Tab")
		p.Send(model.LiveInput{Kind: model.InputPaste, Text: "a,b"})
	},
		`click textbox "City"`, `press textbox "City" "Control+End"`, `press textbox "City" "Backspace"`, `type textbox "City" with "ig"`, `press textbox "City" "Tab"`,
		`press textbox "Code" "Control+a"`, `type textbox "Code" with "new"`, `press textbox "Code" "Tab"`, `paste textbox "List" with "a,b"`)
}

func TestRecordHistoryAndAMap(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.page("/", rows(`<a href=/?two>Two</a>`, `<div id=map style="user-select: none"></div>`, `<button>Row</button>`),
		`log(sessionStorage.seen = (sessionStorage.seen ?? '') + (location.search ? 'b' : 'a'));
		$('#map').onwheel = (e) => { e.preventDefault(); if (e.deltaY > 99) log('out'); }; $('#map').onmouseup = (e) => log(e.offsetX);
		$('button').onclick = (e) => log(e.shiftKey);`)
	recorded(t, s, "ababb out out 220 true", func(p *person) {
		p.click(0)
		for i, kind := range []model.InputKind{model.InputBack, model.InputForward, model.InputReload, model.InputFrame} {
			p.see("ababb"[:i+2])
			p.Send(model.LiveInput{Kind: kind})
		}
		for _, dy := range []float64{120, 120, -5, -7} {
			p.Send(model.LiveInput{Kind: model.InputWheel, X: 30, Y: 60, DY: dy})
			p.Send(model.LiveInput{Kind: model.InputFrame})
		}
		p.drag(30, 1, 220, 1)
		for _, kind := range []model.InputKind{model.InputDown, model.InputUp} {
			p.Send(model.LiveInput{Kind: kind, X: 150, Y: 100, Button: "left", Modifiers: 8})
		}
	},
		`click link "Two"`, `back`, `forward`, `reload`, `wheel #map at 30, 20 by 0, 120`, `wheel #map at 30, 20 by 0, 120`, `wheel #map at 30, 20 by 0, -12`,
		`drag #map at 30, 20 to html at 220, 60`, `click button "Row" holding Shift`)
}

func TestRecordAPhone(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.page("/", `<button style="position: absolute; left: 900px; top: 100px">Far</button>`, `$('button').onclick = (e) => log(e.pointerType);`)
	options := s.options(nil)
	options.Environment.Device = card.Device{Scale: 2, Touch: true, Mobile: true}
	recordedWith(t, s, options, "touch", func(p *person) {
		// The page is 980 pixels wide, in a picture of 640.
		for _, kind := range []model.InputKind{model.InputDown, model.InputUp} {
			p.Send(model.LiveInput{Kind: kind, X: 915 * 640 / 980, Y: 110 * 640 / 980, Button: "left"})
		}
	}, `click button "Far"`)
}

func TestRecordChecksOnAToastAndATooltip(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.page("/", rows(`<button>Save</button>`, `<p id=toast hidden>Saved</p>`, `<p id=help>Help</p>`),
		`$('button').onclick = async () => { toast.hidden = false; log('shown'); await pause(3000); toast.hidden = true; log('gone'); };
		help.onmouseenter = () => { document.body.insertAdjacentHTML('beforeend', '<div id=tip style="position: fixed; top: 130px; pointer-events: none">No fee</div>'); log('tip'); };
		help.onmouseleave = () => tip.remove();`)
	c := recorded(t, s, "shown gone tip", func(p *person) {
		check := func(y float64, want string, meanwhile func()) {
			p.Send(model.LiveInput{Kind: model.InputPick, X: 10, Y: y})
			step := p.next().Picked.Step
			meanwhile()
			step.Text = &want
			p.Send(model.LiveInput{Kind: model.InputAdd, Step: &step})
		}
		p.click(0)
		check(48, "Saved", func() { p.see("gone") })
		for _, y := range []float64{90, 125, 138} {
			p.Send(model.LiveInput{Kind: model.InputPeek, X: 10, Y: y})
			p.next()
			p.see("tip")
		}
		check(138, "No fee", func() {})
	}, `click button "Save"`, `expect #toast text "Saved"`, `hover #help`, `expect #tip text "No fee"`)
	if c.Outcomes[1].Status != card.StepOK || c.Outcomes[3].Status != card.StepOK {
		t.Errorf("the checks went %+v", c.Outcomes)
	}
}
