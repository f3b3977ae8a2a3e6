package stage_test

import (
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// recorded lets a person use a site, and demands that the card's replay logs want, as the page did.
func recorded(t *testing.T, s *site, want string, use func(*person), steps ...string) *card.Card {
	t.Helper()
	options := s.options(nil)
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
	if slices.ContainsFunc(r.card.Journey, func(step card.Step) bool { return step.Action == card.Manual }) {
		return r.card
	}
	if run := r.replay(t, evidence.Options{}); run.Status != evidence.Passed || len(run.Misses) > 0 {
		t.Errorf("the replay %s: %s\nmisses: %+v", run.Status, run.Reason, run.Misses)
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
			return len(status.Steps) > 4 && status.Steps[3].Text == `fill textbox "Secret" with "••••••"`
		})
	},
		`click textbox "Name"`, `fill textbox "Name" with "Ada 日本"`, `press textbox "Name" "Tab"`,
		`fill textbox "Secret" with "hunter"`, `press textbox "Secret" "Tab"`, `fill textbox "Note" with "a\nb"`, `press textbox "Note" "Tab"`,
		`fill textbox "Tags" with "red"`, `press textbox "Tags" ","`, `press textbox "Tags" "Enter"`)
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
		`click textbox "Code" in frame #pay`, `fill textbox "Code" with "42" in frame #pay`, `click button "Open"`, `click button "Allow" in tab 1`,
		`scroll #list to x 0, y 100`, `scroll to x 0, y 300`)
}

func TestRecordChecksAndManualSteps(t *testing.T) {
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
		`expect h2.total text "$42.00"`, `manual "Drag canvas from 20, 60 to 200, 60"`, `manual "Click heading \"NaN\" with the right button"`)
	if c.Outcomes[0].Status != card.StepFailed || c.Journey[0].TimeoutMS != 0 {
		t.Errorf("the check is %+v, and went %+v", c.Journey[0], c.Outcomes[0])
	}
	if want := int(c.Outcomes[1].StartMS - c.Outcomes[0].EndMS); c.Journey[1].PauseMS != want {
		t.Errorf("the pause before step 2 is %d ms, want %d", c.Journey[1].PauseMS, want)
	}
}
